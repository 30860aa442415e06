#pragma once

#include "firmware/uvm/core/uvm.h"
#include "firmware/uvm/core/va_block.h"

namespace laegis::uvm {

/// The faults that one processor has on one block.
struct BlockFaults {
  VaBlock* block;
  PageMask faulted{};
  PageMask written{}; // those of them that are to be written
  Count entries = 0;  // with duplicates
};

/// Says in which order the blocks of a batch are serviced.
class FaultOrdering {
public:
  virtual ~FaultOrdering() = default;

  /// They come in the order of their first entries. A block that is taken out is not serviced,
  /// and faults again after the replay.
  virtual void order(std::vector<BlockFaults>& batch) = 0;
};

inline const Seam<FaultOrdering, Context&> ordering_seam{
    driver_model, "driver.ordering", "address",
    "The order in which a batch's blocks are serviced."};

} // namespace laegis::uvm
