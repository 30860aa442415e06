#pragma once

#include "models/base/crypto/gcm.h"

namespace laegis {

/// AES-256-GCM without AAD, for messages that come a piece at a time.
class GcmStream {
public:
  enum class Role : std::uint8_t { encrypt, decrypt };

  GcmStream(const Key& key, Role role, const Nonce& first);
  ~GcmStream();

  /// Enciphers or deciphers the message's next piece in place.
  void process(ByteSpan piece);
  /// Returns the tag that the message ought to have, and begins the next.
  [[nodiscard]] Tag finish(const Nonce& next);

private:
  struct Mode;
  std::unique_ptr<Mode> mode_;
};

} // namespace laegis
