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

} // namespace laegis::uvm
