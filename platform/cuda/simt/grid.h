#pragma once

#include "platform/cuda/simt/launch.h"

namespace laegis::cuda {

/// The platform's kernel for a launch, whose sizes must be valid. It keeps the launch until it
/// ends.
Kernel kernel_for(std::shared_ptr<Launch> launch);

} // namespace laegis::cuda
