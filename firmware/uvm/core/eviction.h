#pragma once

#include "firmware/uvm/core/uvm.h"
#include "firmware/uvm/core/va_block.h"

namespace laegis::uvm {

/// Chooses among the blocks that have a chunk of HBM. The driver never sees the GPU's hits.
class Eviction {
public:
  virtual ~Eviction() = default;

  /// Pages of the block have gone to the GPU, for the first time or not.
  virtual void migrated(VaBlock& block) = 0;
  /// The block has given up its chunk.
  virtual void released(VaBlock& block) = 0;
  /// Any block that has migrated and not been released may go. Null, or another, stalls the run.
  virtual VaBlock* victim() = 0;
};

inline const Seam<Eviction, Context&> eviction_seam{driver_model, "driver.eviction", "lru",
                                                    "Which block leaves a full GPU."};

} // namespace laegis::uvm
