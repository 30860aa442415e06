#pragma once

#include "models/base/crypto/gcm.h"

#include <string_view>

namespace laegis {

class Sha256 {
public:
  Sha256();
  ~Sha256();

  void update(ByteView bytes);
  /// Ends the hash.
  std::string hex_digest();

private:
  struct State;
  std::unique_ptr<State> state_;
};

/// HKDF-SHA256 (RFC 5869) without a salt.
void hkdf(ByteView secret, std::string_view label, ByteSpan out);

template <Plain T>
T derive(ByteView secret, std::string_view label) {
  T derived{};
  hkdf(secret, label, writable_bytes_of(derived));
  return derived;
}

} // namespace laegis
