#pragma once

#include "models/gpu/messages.h"
#include "tests/models/bench.h"
#include "tests/support/oracle.h"

namespace laegis::test {

inline constexpr double gpu_cycle_ns = 1 / 1.132;

/// Gives out every key in the generation that the test sets.
class FakeGsp {
public:
  /// What OpenSSL makes of a key's `count`th message.
  oracle::Sealed seal(KeyId id, Count count, ByteView aad, ByteView plaintext) {
    const SessionKey& key = keys_[id];
    return oracle::gcm(key.material.key, key.nonce(count), aad, plaintext);
  }
  Key key(KeyId id) { return keys_[id].material.key; }

  Count generation = 0;
  Callee<KeyRequest> port{"fake_gsp", [this](KeyRequest& request, Time at) {
                            request.id.generation = generation;
                            request.key = &keys_[request.id];
                            return at;
                          }};

private:
  Keyring keys_{random_object<Key>(1)};
};

/// Stands for the front end in front of one unit.
class Commander : public Caller<CommandRequest> {
public:
  struct Outcome {
    Time accepted; // when the unit can take another command
    Time finished;
  };

  explicit Commander(Callee<CommandRequest>& unit) : Caller("commander") { connect(unit); }

  Outcome order(const cmd::Command& command, unsigned channel = 0) {
    CommandRequest request{command, channel};
    const Time accepted = call(request, global_time());
    return {accepted, std::max(accepted, request.finished)};
  }
};

} // namespace laegis::test
