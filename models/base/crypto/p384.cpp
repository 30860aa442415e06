#include "models/base/crypto/p384.h"

#include "models/base/crypto/octets.h"

#include <cryptopp/eccrypto.h>
#include <cryptopp/hkdf.h>
#include <cryptopp/hmac.h>
#include <cryptopp/oids.h>
#include <cryptopp/sha.h>

namespace laegis::p384 {
namespace {

using CryptoPP::ECP;
using CryptoPP::Integer;
using Ecdsa = CryptoPP::ECDSA_RFC6979<ECP, CryptoPP::SHA384>;
using Ecdh = CryptoPP::ECDH<ECP>::Domain;
using Group = CryptoPP::DL_GroupParameters_EC<ECP>;

/// Made anew for each use, since Crypto++ keeps scratch values in it.
Group group() { return {CryptoPP::ASN1::secp384r1()}; }

Integer integer_of(ByteView bytes) { return {octets(bytes), bytes.size()}; }

Number number_of(const Integer& integer) {
  Number number{};
  integer.Encode(writable_octets(number), number.size());
  return number;
}

ECP::Point point_of(const PublicKey& key) { return {integer_of(key.x), integer_of(key.y)}; }

} // namespace

Digest sha384(ByteView bytes) {
  Digest digest{};
  CryptoPP::SHA384{}.CalculateDigest(writable_octets(digest), octets(bytes), bytes.size());
  return digest;
}

Digest hmac(ByteView key, ByteView bytes) {
  Digest digest{};
  CryptoPP::HMAC<CryptoPP::SHA384>{octets(key), key.size()}.CalculateDigest(
      writable_octets(digest), octets(bytes), bytes.size());
  return digest;
}

void hkdf(ByteView secret, ByteView salt, std::string_view label, ByteSpan out) {
  CryptoPP::HKDF<CryptoPP::SHA384>{}.DeriveKey(
      writable_octets(out), out.size(), octets(secret), secret.size(), octets(salt), salt.size(),
      octets(std::as_bytes(std::span{label})), label.size());
}

PrivateKey private_key(const Key& seed) {
  std::array<std::byte, sizeof(Number) + 8> wide{}; // so that the remainder is all but uniform
  hkdf(seed, {}, "p384 private key", wide);
  return {number_of(integer_of(wide) % (group().GetSubgroupOrder() - 1) + 1)};
}

PublicKey public_key(const PrivateKey& key) {
  const ECP::Point point = group().ExponentiateBase(integer_of(key.scalar));
  return {number_of(point.x), number_of(point.y)};
}

Signature sign(const PrivateKey& key, ByteView message) {
  Ecdsa::Signer signer;
  signer.AccessKey().Initialize(group(), integer_of(key.scalar));
  Signature signature{};
  signer.SignMessage(CryptoPP::NullRNG(), octets(message), message.size(),
                     writable_octets(writable_bytes_of(signature)));
  return signature;
}

bool verify(const PublicKey& key, ByteView message, const Signature& signature) {
  const Group curve = group();
  if (!curve.GetCurve().VerifyPoint(point_of(key))) {
    return false;
  }
  Ecdsa::Verifier verifier;
  verifier.AccessKey().Initialize(curve, point_of(key));
  return verifier.VerifyMessage(octets(message), message.size(), octets(bytes_of(signature)),
                                sizeof signature);
}

std::optional<Number> agree(const PrivateKey& key, const PublicKey& share) {
  const Ecdh ecdh{group()};
  const ECP& curve = ecdh.GetGroupParameters().GetCurve();
  if (!curve.VerifyPoint(point_of(share))) {
    return std::nullopt;
  }
  std::array<unsigned char, 1 + sizeof share> encoded{};
  curve.EncodePoint(encoded.data(), point_of(share), false);
  // The cofactor is 1, so Crypto++'s check of the point's order would only double the time.
  constexpr bool check_order = false;
  Number secret{};
  if (!ecdh.Agree(writable_octets(secret), octets(key.scalar), encoded.data(), check_order)) {
    return std::nullopt;
  }
  return secret;
}

} // namespace laegis::p384
