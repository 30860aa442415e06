#pragma once

#include "models/tlm/sockets.h"

namespace laegis {

/// Something bound in front of the host's memory controller, where the cores' accesses and all
/// DMA from the link pass.
struct Interposer {
  TargetPort& in;
  Initiator& out;
};

} // namespace laegis
