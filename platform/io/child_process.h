#pragma once

#include "models/base/util/background_job.h"

#include <functional>
#include <string>

namespace laegis {

/// Calls `job` in a copy of this process, and returns what it returns or throws what it throws.
/// SystemC elaborates once in a process, and a copy keeps the registry and the parsed input.
std::string in_child_process(const std::function<std::string()>& job);

/// What a job in a child process came to.
struct ChildResult {
  enum class Kind : unsigned char { returned = 0, bad_input = 2, failed = 3 };

  Kind kind;
  std::string text; // what it returned, or why it did not

  /// Throws as the job did.
  const std::string& value() const;
};

/// Calls `job` for each index below `count`, each in a process of its own and `at_once` at a time,
/// and `ended` here as each ends. The children die with this process, or if `ended` throws.
void in_child_processes(std::size_t count, unsigned at_once,
                        const std::function<std::string(std::size_t)>& job,
                        const std::function<void(std::size_t, const ChildResult&)>& ended);

} // namespace laegis
