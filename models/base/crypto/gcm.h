#pragma once

#include "models/base/util/bytes.h"

#include <memory>

namespace laegis {

using Key = std::array<std::byte, 32>;
using Nonce = std::array<std::byte, 12>;
using Tag = std::array<std::byte, 16>;

/// AES-256-GCM under one key.
class Gcm {
public:
  explicit Gcm(const Key& key);
  ~Gcm();

  Tag encrypt(const Nonce& nonce, ByteView aad, ByteView plaintext, ByteSpan ciphertext);

  /// Returns the tag that the message ought to have. Until the caller has compared it,
  /// `plaintext` is scratch.
  [[nodiscard]] Tag decrypt(const Nonce& nonce, ByteView aad, ByteView ciphertext,
                            ByteSpan plaintext);

private:
  struct Modes;
  std::unique_ptr<Modes> modes_;
};

} // namespace laegis
