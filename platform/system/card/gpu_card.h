#pragma once

#include "models/gpu/gsp/scrubber.h"
#include "models/pcie/function.h"
#include "models/pcie/link.h"
#include "platform/system/card/gpu.h"

namespace laegis {

/// What one tenant has of a card: all of its SMs and HBM, or as under MIG an equal part. It has
/// channels, TLBs, a fault buffer, an IV Bank and keys of its own.
struct GpuPartition {
  struct Place {
    unsigned tenant;
    unsigned card;
    Count sharers;
    std::optional<unsigned> function; // its number on the bus, unless it is alone there
    PeerLink* peers;                  // null unless the tenant's GPUs have a link
    unsigned peer_number;
    GpuPartition* predecessor; // whose HBM it takes over, or null
  };

  GpuPartition(Context& tenant, Link& link, const Place& place);

  /// Blocks the caller until the predecessor has stopped, and HBM is scrubbed.
  void take_over();

  GpuPartition* predecessor;
  /// Of the card. The first has 1.
  spdm::Serial serial;
  Context context;
  std::shared_ptr<Memory> hbm;
  std::unique_ptr<Scrubber> scrubber; // null without a predecessor
  std::unique_ptr<PciFunction> function;
  Gpu gpu;
};

/// A card's link to the host, and behind it the partitions that tenants have.
struct GpuCard {
  GpuCard(Context& run, unsigned index);

  /// To be called once all its partitions are there.
  void bind_functions();

  Context context;
  std::string name;
  std::unique_ptr<Link> link;
  std::vector<Router::Window> functions;
  std::optional<Router> router;
};

/// SystemC keeps the dot for its hierarchy.
std::string module_name(unsigned tenant, unsigned card, std::string_view part);

} // namespace laegis
