#pragma once

#include "firmware/runtime/workload.h"
#include "platform/scenario/scenario.h"

namespace laegis {

/// The workload that `config` chooses, which is `setup`'s. If it needs a rehearsal, a child process
/// has run that on the same machine under the shipped `plain` scheme.
std::unique_ptr<Workload> rehearsed_workload(const Setup& setup, const Config& config);

} // namespace laegis
