#include "models/base/crypto/gcm.h"

#include "models/base/crypto/octets.h"

#include <cryptopp/aes.h>
#include <cryptopp/gcm.h>

namespace laegis {
namespace {

Tag process(CryptoPP::AuthenticatedSymmetricCipher& mode, const Nonce& nonce, ByteView aad,
            ByteView in, ByteSpan out) {
  mode.Resynchronize(octets(nonce), static_cast<int>(nonce.size()));
  mode.Update(octets(aad), aad.size());
  if (!in.empty()) {
    mode.ProcessData(writable_octets(out), octets(in), in.size());
  }
  Tag tag;
  mode.TruncatedFinal(writable_octets(tag), tag.size());
  return tag;
}

} // namespace

struct Gcm::Modes {
  CryptoPP::GCM<CryptoPP::AES>::Encryption encryption;
  CryptoPP::GCM<CryptoPP::AES>::Decryption decryption;
};

Gcm::Gcm(const Key& key) : modes_(std::make_unique<Modes>()) {
  const Nonce unused{}; // Crypto++ takes a key only together with an IV
  modes_->encryption.SetKeyWithIV(octets(key), key.size(), octets(unused), unused.size());
  modes_->decryption.SetKeyWithIV(octets(key), key.size(), octets(unused), unused.size());
}

Gcm::~Gcm() = default;

Tag Gcm::encrypt(const Nonce& nonce, ByteView aad, ByteView plaintext, ByteSpan ciphertext) {
  return process(modes_->encryption, nonce, aad, plaintext, ciphertext);
}

Tag Gcm::decrypt(const Nonce& nonce, ByteView aad, ByteView ciphertext, ByteSpan plaintext) {
  return process(modes_->decryption, nonce, aad, ciphertext, plaintext);
}

} // namespace laegis
