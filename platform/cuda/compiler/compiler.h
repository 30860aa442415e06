#pragma once

#include <string>
#include <vector>

namespace laegis::cuda {

struct Compilation {
  std::vector<std::string> sources; // CUDA, C++ and C
  std::vector<std::string> include_folders;
  std::vector<std::string> definitions;
  std::string program;
};

/// Writes the program whole or not at all. Throws an InputError with the compiler's messages.
void compile(const Compilation& job);

} // namespace laegis::cuda
