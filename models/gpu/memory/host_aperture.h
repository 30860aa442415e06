#pragma once

#include "models/gpu/messages.h"
#include "models/tlm/component.h"
#include "models/tlm/sockets.h"

namespace laegis {

/// Takes the parts of kernels' accesses that are mapped to host memory or to a peer's, uncached.
class HostAperture : public Component {
public:
  /// It stands in front of `hbm`, which gets the other parts.
  HostAperture(const sc_core::sc_module_name& name, Context& context, Callee<MemoryAccess>& hbm,
               Count peer_requests = 1);

  Initiator host{"host"};

private:
  Time divide(MemoryAccess& request, Time at, const Callee<MemoryAccess>::Handler& hbm);
  Time send(const Access& access, const Extent& extent, Time at);

  /// When each request that may be in flight is done.
  struct Requests {
    std::vector<Time> slots;
    std::size_t next = 0;

    Time& take() { return slots[next++ % slots.size()]; }
  };

  Requests to_host_;
  Requests to_peers_;
  Count& bytes_;
};

} // namespace laegis
