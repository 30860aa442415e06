#pragma once

#include <functional>
#include <string>

namespace laegis {

/// Calls `job` in a copy of this process, and returns what it returns or throws what it throws.
/// SystemC elaborates once in a process, and a copy keeps the registry and the parsed input.
std::string in_child_process(const std::function<std::string()>& job);

} // namespace laegis
