#pragma once

#include "firmware/uvm/core/uvm.h"
#include "firmware/uvm/core/va_block.h"

namespace laegis::uvm {

/// Keeps the processors from taking the same pages from each other over and over.
class ThrashingControl {
public:
  struct Parts {
    Context& context;
    bool may_map_remotely;
  };

  struct Verdict {
    Time wait_until{};    // if that is later than now, the fault is not serviced, and comes again
    PageMask thrashing{}; // these are not prefetched
    PageMask pinned{};    // for the GPU, these stay in host memory and are mapped remotely
  };

  virtual ~ThrashingControl() = default;

  /// `processor` has faulted on pages that it does not have.
  virtual Verdict on_fault(const VaBlock& block, Processor processor, const PageMask& pages,
                           Time now) = 0;
  /// A fault has taken these pages from the other processor. Evictions are not reported.
  virtual void taken(const VaBlock& /*block*/, const PageMask& /*pages*/, Time /*now*/) {}
  virtual void freed(const VaBlock& /*block*/) {}
};

inline const Seam<ThrashingControl, const ThrashingControl::Parts&> thrashing_seam{
    driver_model, "driver.thrashing", "none", "What is done about pages that go back and forth."};

} // namespace laegis::uvm
