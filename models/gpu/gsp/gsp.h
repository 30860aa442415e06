#pragma once

#include "models/abi/peers.h"
#include "models/gpu/messages.h"
#include "models/tlm/component.h"
#include "models/tlm/register_file.h"

namespace laegis {

/// The GPU system processor: it says what the GPU has, and derives and rotates its keys.
class Gsp : public Component {
public:
  Gsp(const sc_core::sc_module_name& name, Context& context, Bytes memory_size,
      peer::Protection peer_link = {});

  /// Under attestation it has no keys until this.
  void install_secret(const Key& secret) { keys_.emplace(secret); }

  RegisterFile registers{"registers"};
  Callee<KeyRequest> key_requests;
  Callee<CommandRequest> orders;

private:
  Time give_key(KeyRequest& request, Time at);
  Time rotate(const CommandRequest& request, Time at);

  std::optional<Keyring> keys_;
  Time rotation_time_;
  std::map<std::pair<Purpose, unsigned>, Count> generations_;
};

} // namespace laegis
