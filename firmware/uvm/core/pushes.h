#pragma once

#include "firmware/uvm/core/uvm.h"
#include "firmware/uvm/core/va_block.h"

namespace laegis::uvm {

/// Says how a block's migration to the GPU is divided into pushes.
class PushForming {
public:
  virtual ~PushForming() = default;

  /// The parts of `pages` that go first, each in a push of its own, so that the GPU fetches one
  /// while the CPU seals the next. A last push takes the rest, which may be none, and maps all.
  virtual std::vector<PageMask> split(const VaBlock& block, const PageMask& pages) = 0;
};

inline const Seam<PushForming, Context&> pushes_seam{driver_model, "driver.pushes", "block",
                                                     "How a migration is divided into pushes."};

} // namespace laegis::uvm
