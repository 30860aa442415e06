#include "models/base/crypto/gcm_stream.h"

#include "models/base/crypto/octets.h"

#include <cryptopp/aes.h>
#include <cryptopp/gcm.h>

namespace laegis {

struct GcmStream::Mode {
  explicit Mode(Role role)
      : gcm(role == Role::encrypt ? static_cast<CryptoPP::GCM_Base&>(encryption) : decryption) {}

  CryptoPP::GCM<CryptoPP::AES>::Encryption encryption;
  CryptoPP::GCM<CryptoPP::AES>::Decryption decryption;
  CryptoPP::GCM_Base& gcm;
};

GcmStream::GcmStream(const Key& key, Role role, const Nonce& first)
    : mode_(std::make_unique<Mode>(role)) {
  mode_->gcm.SetKeyWithIV(octets(key), key.size(), octets(first), first.size());
}

GcmStream::~GcmStream() = default;

void GcmStream::process(ByteSpan piece) {
  if (!piece.empty()) {
    mode_->gcm.ProcessString(writable_octets(piece), piece.size());
  }
}

Tag GcmStream::finish(const Nonce& next) {
  Tag tag;
  mode_->gcm.TruncatedFinal(writable_octets(tag), tag.size());
  mode_->gcm.Resynchronize(octets(next), static_cast<int>(next.size()));
  return tag;
}

} // namespace laegis
