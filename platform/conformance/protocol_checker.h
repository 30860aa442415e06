#pragma once

#include "models/tlm/sockets.h"

namespace laegis::conformance {

/// While it lives, a call through any socket that breaks TLM-2.0's base protocol throws a Breach.
class ProtocolChecker : private SocketObserver {
public:
  ProtocolChecker() { active = this; }
  ProtocolChecker(const ProtocolChecker&) = delete;
  ProtocolChecker& operator=(const ProtocolChecker&) = delete;
  ~ProtocolChecker() override { active = nullptr; }

private:
  using Socket = tlm::tlm_initiator_socket<>;

  void b_transport(Socket& socket, Payload& payload, sc_core::sc_time& delay) override;
  unsigned transport_dbg(Socket& socket, Payload& payload) override;
  bool get_direct_mem_ptr(Socket& socket, Payload& payload, tlm::tlm_dmi& dmi) override;
  void arrived(const sc_core::sc_object& socket, const Payload& payload) override;
};

} // namespace laegis::conformance
