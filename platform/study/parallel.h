#pragma once

#include "platform/io/child_process.h"
#include "platform/system/result.h"

namespace laegis {

/// The result of each setup, in their order, from `at_once` processes at a time. Writes no files.
/// Throws as `run_in_child_process` does if any run gives no result.
std::vector<Json> run_all(const std::vector<Setup>& setups, unsigned at_once = available_cores());

} // namespace laegis
