#pragma once

#include "models/abi/kernel.h"

namespace laegis::workloads {

inline BlockTask pause_block(Block& block, Time duration) {
  block.pause(duration);
  co_return;
}

/// A kernel that touches no memory, and whose blocks each keep their place on an SM for `duration`.
inline Kernel timed_kernel(std::string name, Time duration, Count blocks = 1,
                           Count threads_per_block = 32) {
  return {std::move(name), blocks, threads_per_block,
          [duration](Block& block) { return pause_block(block, duration); }};
}

} // namespace laegis::workloads
