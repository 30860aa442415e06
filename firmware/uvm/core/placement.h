#pragma once

#include "firmware/uvm/core/batching.h"

namespace laegis::uvm {

/// Says where the pages that the GPU faults on are to lie.
class Placement {
public:
  virtual ~Placement() = default;

  /// Those of `arriving`, the faults and their prefetch, that are to stay in host memory, where the
  /// GPU reaches them across the link. If the transfer does not allow that, they migrate.
  virtual PageMask remote(const BlockFaults& faults, const PageMask& arriving) = 0;
};

inline const Seam<Placement, Context&> placement_seam{
    driver_model, "driver.placement", "migrate", "Whether a page migrates or is mapped remotely."};

} // namespace laegis::uvm
