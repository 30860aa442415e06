#pragma once

#include "models/gpu/gsp/gsp.h"
#include "models/gpu/gsp/spdm_responder.h"

namespace laegis {

/// The part of the GSP that answers an attestation, through a mailbox in shared memory.
class SpdmEndpoint : public Component {
public:
  SpdmEndpoint(const sc_core::sc_module_name& name, Context& context, Gsp& gsp,
               spdm::Serial serial);

  RegisterFile registers{"registers"};
  Initiator host{"host"};

private:
  [[noreturn]] void run();

  SpdmResponder responder_;
  std::optional<HostAddr> mailbox_; // while it has a request
  sc_core::sc_event requested_;
};

} // namespace laegis
