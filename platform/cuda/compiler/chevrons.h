#pragma once

#include <string>

namespace laegis::cuda {

/// nvcc takes a launch as `kernel << <grid, block >> >(...)`, which formatters write, and clang
/// does not. This closes those gaps, and moves nothing else.
std::string with_joined_chevrons(std::string source);

} // namespace laegis::cuda
