#pragma once

#include "firmware/uvm/core/uvm.h"
#include "firmware/uvm/core/va_space.h"

#include <deque>

namespace laegis::uvm {

/// A prefetcher overrides `choose`, `on_fault` or both.
class Prefetcher {
public:
  struct PastFault {
    Time time;
    Processor processor;
    VirtAddr block;
    PageMask pages;
  };

  /// A processor's faults on one block, as they are about to be serviced.
  struct Fault {
    static constexpr std::size_t remembered = 64;

    Time time;
    Processor processor;
    const VaBlock& block;
    const PageMask& pages; // those that the processor does not have
    AddressRange allocation;
    const StartedKernel& kernel;          // the last to start
    const std::deque<PastFault>& earlier; // of both processors, oldest first
    const VaSpace& space;

    VirtAddr address() const { return block.base.page(pages.first_run().first); }
  };

  virtual ~Prefetcher() = default;

  /// Called once, before all else. The machine has the counters, the random streams and the log.
  virtual void start(Machine /*machine*/) {}

  /// The pages of a block to migrate, given those `resident` where they are going. The driver adds
  /// the faults, and drops pages past the block's end. It also asks about faults that it is not
  /// servicing yet, so that helpers can seal their pages.
  virtual PageMask choose(Count /*block_pages*/, const PageMask& /*resident*/,
                          const PageMask& /*faulted*/) const {
    return {};
  }

  /// What else is to migrate, in any block. It is called once for each fault, and so may keep
  /// state. The driver drops what is not managed memory, and what the processor has already.
  virtual std::vector<AddressRange> on_fault(const Fault& /*fault*/) { return {}; }

  /// The addresses may be given out again.
  virtual void freed(AddressRange /*allocation*/) {}
};

inline const Seam<Prefetcher, const Config&> prefetcher_seam{
    driver_model, "driver.prefetcher", "tree", "Which pages follow a faulting one."};

} // namespace laegis::uvm
