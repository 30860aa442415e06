#pragma once

#include "firmware/uvm/core/fault_queue.h"
#include "firmware/uvm/core/va_space.h"

namespace laegis::uvm {

/// Says which faults make a batch, and what becomes of the others.
class Batching {
public:
  struct Parts {
    const Config& config;
    FaultQueue& queue;
    VaSpace& space;
  };
  /// A batch's entries as the GMMU raised them, with those that a relay has dropped.
  struct RawCount {
    Count entries;
    Count duplicates;
  };

  virtual ~Batching() = default;

  /// Empty only if the ring is.
  virtual std::vector<FaultEntry> take(Count most) = 0;
  virtual std::vector<FaultEntry> peek(Count most) = 0;
  virtual Count left_over() const = 0;
  /// The batch has been serviced, and a replay comes next.
  virtual void finish(RawCount batch) = 0;
};

inline const Seam<Batching, const Batching::Parts&> batching_seam{
    driver_model, "driver.batching", "flush", "What becomes of the faults that a batch leaves."};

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
