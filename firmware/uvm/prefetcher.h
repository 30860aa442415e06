#pragma once

#include "firmware/uvm/uvm.h"

namespace laegis::uvm {

class Prefetcher {
public:
  virtual ~Prefetcher() = default;

  /// The pages of a block to migrate, faults included, given those `resident` where they are
  /// going. It is also asked about faults that are not being serviced yet.
  virtual PageMask choose(Count block_pages, const PageMask& resident,
                          const PageMask& faulted) const = 0;
};

inline const Seam<Prefetcher, const Config&> prefetcher_seam{
    driver_model, "driver.prefetcher", "tree", "Which pages follow a faulting one."};

} // namespace laegis::uvm
