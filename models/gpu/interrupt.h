#pragma once

#include "models/abi/registers.h"
#include "models/tlm/sockets.h"

namespace laegis {

/// An MSI: a posted write that crosses the link like any other.
inline void send_interrupt(Initiator& host, std::uint32_t vector, Time at) {
  host.write(interrupt_address.value, bytes_of(vector), at);
}

} // namespace laegis
