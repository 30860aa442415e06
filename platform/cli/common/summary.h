#pragma once

#include "platform/system/result.h"

/// Results, for people.
namespace laegis::cli {

std::string summarise(const Json& result);

/// `comparison` is what `compare --json` writes, with its runs in the order of `setups`.
std::string summarise(const Json& comparison, const std::vector<Setup>& setups);

} // namespace laegis::cli
