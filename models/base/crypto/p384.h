#pragma once

#include "models/base/crypto/gcm.h"

#include <optional>
#include <string_view>

/// The curve secp384r1, and the hash that goes with it. Nothing here draws a random number.
namespace laegis::p384 {

using Digest = std::array<std::byte, 48>;
/// Big-endian.
using Number = std::array<std::byte, 48>;

struct PrivateKey {
  Number scalar;
};

/// Any bytes at all, until `verify` or `agree` has checked them. The identity has no such form.
struct PublicKey {
  Number x;
  Number y;
};

struct Signature {
  Number r;
  Number s;
};

Digest sha384(ByteView bytes);
Digest hmac(ByteView key, ByteView bytes);
/// HKDF-SHA384 (RFC 5869).
void hkdf(ByteView secret, ByteView salt, std::string_view label, ByteSpan out);

PrivateKey private_key(const Key& seed);

// Each of the rest is one "operation": a scalar multiplication, or two interleaved in `verify`.

PublicKey public_key(const PrivateKey& key);

/// ECDSA with SHA-384, and the nonce of RFC 6979.
Signature sign(const PrivateKey& key, ByteView message);
[[nodiscard]] bool verify(const PublicKey& key, ByteView message, const Signature& signature);

/// ECDH. There is no secret if `share` is not a point of the curve.
std::optional<Number> agree(const PrivateKey& key, const PublicKey& share);

} // namespace laegis::p384
