#pragma once

#include "platform/cuda/simt/launch.h"

namespace laegis::cuda {

/// The platform's kernel for a launch, whose sizes must be valid.
Kernel kernel_for(Launch launch);

} // namespace laegis::cuda
