#pragma once

#include "firmware/runtime/runtime.h"

namespace laegis {

/// Selects a GPU for as long as it lives.
class ScopedGpu {
public:
  ScopedGpu(Runtime& runtime, unsigned gpu) : runtime_(runtime), outer_(runtime.selected_gpu()) {
    runtime.select_gpu(gpu);
  }
  ScopedGpu(const ScopedGpu&) = delete;
  ScopedGpu& operator=(const ScopedGpu&) = delete;
  ~ScopedGpu() { runtime_.select_gpu(outer_); }

private:
  Runtime& runtime_;
  unsigned outer_;
};

} // namespace laegis
