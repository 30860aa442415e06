#pragma once

#include "models/abi/iv_entry.h"
#include "models/base/crypto/octets.h"
#include "tests/support/helpers.h"

#include <openssl/evp.h>
#include <openssl/kdf.h>

/// Second opinions that share no code with the models: OpenSSL, and the protocol bit by bit.
namespace laegis::test::oracle {

using CipherContext = std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)>;

inline void succeed(int result) {
  if (result <= 0) {
    throw std::runtime_error("an OpenSSL call failed");
  }
}

inline CipherContext start_encrypting(const EVP_CIPHER* cipher, ByteView key, ByteView iv) {
  CipherContext context{EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free};
  succeed(EVP_EncryptInit_ex(context.get(), cipher, nullptr, octets(key), octets(iv)));
  return context;
}

/// Without `out`, the bytes are AAD.
inline void feed(const CipherContext& context, ByteView in, ByteSpan out = {}) {
  int written = 0;
  if (!in.empty()) {
    succeed(EVP_EncryptUpdate(context.get(), writable_octets(out), &written, octets(in),
                              static_cast<int>(in.size())));
  }
}

struct Sealed {
  Buffer ciphertext;
  Tag tag{};
};

inline Sealed gcm(const Key& key, const Nonce& nonce, ByteView aad, ByteView plaintext) {
  const CipherContext context = start_encrypting(EVP_aes_256_gcm(), key, nonce);
  Sealed sealed{Buffer(plaintext.size())};
  feed(context, aad);
  feed(context, plaintext, sealed.ciphertext);
  int written = 0;
  succeed(EVP_EncryptFinal_ex(context.get(), writable_octets(sealed.tag), &written));
  succeed(EVP_CIPHER_CTX_ctrl(context.get(), EVP_CTRL_GCM_GET_TAG, sizeof(Tag), sealed.tag.data()));
  return sealed;
}

/// Enciphers each 64-byte line on its own, with its address as the tweak.
inline Buffer xts_lines(ByteView key, std::uint64_t address, ByteView plaintext) {
  constexpr std::size_t line = 64;
  const EVP_CIPHER* cipher = key.size() == 32 ? EVP_aes_128_xts() : EVP_aes_256_xts();
  Buffer ciphertext(plaintext.size());
  for (std::size_t offset = 0; offset < plaintext.size(); offset += line) {
    const Word128 tweak = address + offset;
    feed(start_encrypting(cipher, key, bytes_of(tweak)), plaintext.subspan(offset, line),
         ByteSpan{ciphertext}.subspan(offset));
  }
  return ciphertext;
}

/// XORs each 16-byte block with the AES of its address and the counter.
inline Buffer padded(const Key& key, std::uint64_t address, Count counter, ByteView plaintext) {
  const CipherContext context = start_encrypting(EVP_aes_256_ecb(), key, {});
  Buffer ciphertext(plaintext.size());
  for (std::size_t offset = 0; offset < plaintext.size(); offset += 16) {
    const Word128 seed = Word128{counter} << 64 | (address + offset);
    feed(context, bytes_of(seed), ByteSpan{ciphertext}.subspan(offset));
  }
  std::ranges::transform(ciphertext, plaintext, ciphertext.begin(), std::bit_xor{});
  return ciphertext;
}

inline Buffer hkdf(ByteView secret, std::string_view label, std::size_t size) {
  const std::unique_ptr<EVP_PKEY_CTX, decltype(&EVP_PKEY_CTX_free)> context{
      EVP_PKEY_CTX_new_id(EVP_PKEY_HKDF, nullptr), EVP_PKEY_CTX_free};
  succeed(EVP_PKEY_derive_init(context.get()));
  succeed(EVP_PKEY_CTX_set_hkdf_md(context.get(), EVP_sha256()));
  succeed(
      EVP_PKEY_CTX_set1_hkdf_key(context.get(), octets(secret), static_cast<int>(secret.size())));
  succeed(EVP_PKEY_CTX_add1_hkdf_info(context.get(), octets(std::as_bytes(std::span{label})),
                                      static_cast<int>(label.size())));
  Buffer derived(size);
  succeed(EVP_PKEY_derive(context.get(), writable_octets(derived), &size));
  return derived;
}

/// Overwrites `width` bits from bit `first` on, most significant first.
inline void write_bits(ByteSpan into, unsigned first, unsigned width, Word128 value) {
  for (unsigned i = 0; i < width; ++i) {
    const std::byte bit = std::byte{0x80} >> ((first + i) % 8);
    std::byte& byte = into[(first + i) / 8];
    byte = ((value >> (width - 1 - i)) & 1) != 0 ? byte | bit : byte & ~bit;
  }
}

inline Nonce bank_nonce(Word128 rv_plus_page, Count id) {
  Nonce nonce{};
  write_bits(nonce, 0, 77, rv_plus_page);
  write_bits(nonce, 77, 19, id);
  return nonce;
}

inline Tag bank_trailer(Tag tag, Count id) {
  write_bits(tag, 109, 19, id);
  return tag;
}

} // namespace laegis::test::oracle
