#pragma once

#include "firmware/uvm/core/uvm.h"

namespace laegis::uvm {

class Prefetcher {
public:
  virtual ~Prefetcher() = default;

  /// The pages of a block to migrate, given those `resident` where they are going. The driver adds
  /// the faults, and drops pages past the block's end. It also asks about faults that it is not
  /// servicing yet.
  virtual PageMask choose(Count block_pages, const PageMask& resident,
                          const PageMask& faulted) const = 0;
};

inline const Seam<Prefetcher, const Config&> prefetcher_seam{
    driver_model, "driver.prefetcher", "tree", "Which pages follow a faulting one."};

} // namespace laegis::uvm
