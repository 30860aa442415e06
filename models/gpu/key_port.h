#pragma once

#include "models/gpu/messages.h"
#include "models/tlm/sockets.h"

namespace laegis {

/// A unit's port to the GSP. Keys are latched beside the engines, so asking takes no time.
class KeyPort : public Caller<KeyRequest> {
public:
  KeyPort() : Caller("keys") {}

  SessionKey& current(Purpose purpose, Direction direction, unsigned channel = 0) {
    KeyRequest request{{purpose, direction, channel}};
    call(request, global_time());
    return *request.key;
  }
};

} // namespace laegis
