#include "models/base/crypto/hash.h"

#include "models/base/crypto/octets.h"

#include <cryptopp/hkdf.h>
#include <cryptopp/sha.h>

namespace laegis {

struct Sha256::State {
  CryptoPP::SHA256 hash;
};

Sha256::Sha256() : state_(std::make_unique<State>()) {}
Sha256::~Sha256() = default;

void Sha256::update(ByteView bytes) { state_->hash.Update(octets(bytes), bytes.size()); }

std::string Sha256::hex_digest() {
  std::array<std::byte, CryptoPP::SHA256::DIGESTSIZE> digest{};
  state_->hash.Final(writable_octets(digest));
  return to_hex(digest);
}

void hkdf(ByteView secret, std::string_view label, ByteSpan out) {
  CryptoPP::HKDF<CryptoPP::SHA256>{}.DeriveKey(
      writable_octets(out), out.size(), octets(secret), secret.size(), nullptr, 0,
      octets(std::as_bytes(std::span{label})), label.size());
}

} // namespace laegis
