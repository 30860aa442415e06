#pragma once

#include "firmware/runtime/machine.h"
#include "firmware/runtime/owned_memory.h"

namespace minimal {

using namespace laegis;

/// Pushes, semaphores or fault entries under one key. Each end counts the messages for itself and
/// makes the nonce from the count, so a message that is lost or repeated does not verify.
class MessageStream {
public:
  MessageStream(Machine machine, KeyId key)
      : machine_(machine), key_(machine.hal.session_secret(), key),
        sealed_(machine.hal.read(reg::confidential) != 0) {}

  Count count() const { return count_; }

  Tag seal_next(ByteView aad, ByteSpan bytes) {
    ControlMessage message{key_.id, key_.nonce(++count_), aad, bytes, CipherCostMode::per_message};
    if (sealed_) {
      const ScopedActivity activity{machine_, Activity::cpu_crypto};
      machine_.hal.seal(message);
    }
    return message.tag;
  }

  void open_next(ByteView aad, ByteSpan bytes, const Tag& tag) {
    ControlMessage message{key_.id, key_.nonce(++count_),        aad,
                           bytes,   CipherCostMode::per_message, tag};
    if (sealed_) {
      const ScopedActivity activity{machine_, Activity::cpu_crypto};
      machine_.hal.open(message);
    }
  }

private:
  Machine machine_;
  SessionKey key_;
  bool sealed_;
  Count count_ = 0;
};

} // namespace minimal
