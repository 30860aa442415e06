#pragma once

#include "models/gpu/messages.h"
#include "models/tlm/component.h"
#include "models/tlm/sockets.h"

namespace laegis {

/// Takes the parts of kernels' accesses that are mapped to host memory across the link, uncached.
class HostAperture : public Component {
public:
  /// It stands in front of `hbm`, which gets the other parts.
  HostAperture(const sc_core::sc_module_name& name, Context& context, Callee<MemoryAccess>& hbm);

  Initiator host{"host"};

private:
  Time divide(MemoryAccess& request, Time at, const Callee<MemoryAccess>::Handler& hbm);
  Time send(const Access& access, const Extent& extent, Time at);

  std::vector<Time> in_flight_;
  std::size_t next_slot_ = 0;
  Count& bytes_;
};

} // namespace laegis
