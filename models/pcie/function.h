#pragma once

#include "models/tlm/sockets.h"

namespace laegis {

/// Where a GPU, or one tenant's part of it, meets the bus, if there are several. The GPU sees its
/// registers from 0 and knows one address for interrupts; it has no say in whose its DMA is.
class PciFunction : public sc_core::sc_module {
public:
  /// DMA to the peers' windows goes to `peer_link`, which may be null.
  PciFunction(const sc_core::sc_module_name& name, unsigned number, unsigned tenant,
              TargetPort* peer_link);

  Target from_link;
  Initiator to_gpu{"to_gpu"};
  Target from_gpu;
  Initiator to_link{"to_link"};

private:
  Time upstream(const Transaction& transaction, Time at);

  unsigned number_;
  std::uint8_t tenant_;
  std::optional<Initiator> to_peers_;
};

} // namespace laegis
