#pragma once

#include "platform/cuda/abi/image.h"

namespace laegis::cuda {

/// The device code in a program's executable, checked so that running it stays within its
/// registers. Throws an InputError that names the file.
Image read_image(const std::string& program);

} // namespace laegis::cuda
