#pragma once

#include <string>
#include <vector>

namespace laegis {

struct ProgramExit {
  int status;
  std::string output; // standard output and standard error together, trimmed
};

bool is_on_path(const std::string& program);

/// Runs a program from PATH to its end. No shell sees the arguments. It is not given the
/// environment's variables whose names start with `withheld`, unless that is empty.
ProgramExit run_program(const std::string& program, const std::vector<std::string>& arguments,
                        std::string_view withheld = {});

} // namespace laegis
