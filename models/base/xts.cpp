#include "models/base/xts.h"

#include "models/base/octets.h"

#include <cryptopp/aes.h>

namespace laegis {
namespace {

using CryptoPP::BlockTransformation;

struct AesBlock {
  std::uint64_t low;
  std::uint64_t high;
};
using PageOfBlocks = std::array<AesBlock, page_size.value / sizeof(AesBlock)>;

/// Multiplication by x in GF(2^128), as IEEE 1619 defines it.
AesBlock next_tweak(AesBlock tweak) {
  constexpr std::uint64_t reduction = 0x87;
  return {(tweak.low << 1) ^ ((tweak.high >> 63) * reduction),
          (tweak.high << 1) | (tweak.low >> 63)};
}

} // namespace

struct Xts::Ciphers {
  CryptoPP::AES::Encryption encryption;
  CryptoPP::AES::Decryption decryption;
  CryptoPP::AES::Encryption tweaking;
  std::size_t unit = 0;

  void make_tweaks(std::uint64_t address, std::size_t units, PageOfBlocks& tweaks) const {
    PageOfBlocks firsts;
    for (std::size_t i = 0; i < units; ++i) {
      firsts[i] = {address + i * unit, 0};
    }
    auto* raw = writable_octets(writable_bytes_of(firsts));
    tweaking.AdvancedProcessBlocks(raw, nullptr, raw, units * sizeof(AesBlock),
                                   BlockTransformation::BT_AllowParallel);
    const std::size_t blocks_per_unit = unit / sizeof(AesBlock);
    for (std::size_t i = 0; i < units; ++i) {
      AesBlock tweak = firsts[i];
      for (std::size_t block = 0; block < blocks_per_unit; ++block) {
        tweaks[i * blocks_per_unit + block] = tweak;
        tweak = next_tweak(tweak);
      }
    }
  }

  void process(const BlockTransformation& cipher, std::uint64_t address, ByteView in,
               ByteSpan out) const {
    const std::size_t batch = page_size.value / unit * unit;
    PageOfBlocks tweaks;
    PageBuffer whitened;
    for (std::size_t done = 0; done < in.size(); done += batch) {
      const std::size_t size = std::min(batch, in.size() - done);
      make_tweaks(address + done, size / unit, tweaks);
      const ByteView mask = bytes_of(tweaks);
      for (std::size_t i = 0; i < size; ++i) {
        whitened[i] = in[done + i] ^ mask[i];
      }
      cipher.AdvancedProcessBlocks(octets(whitened), octets(mask),
                                   writable_octets(out.subspan(done)), size,
                                   BlockTransformation::BT_AllowParallel);
    }
  }
};

Xts::Xts(ByteView key, Bytes unit) : ciphers_(std::make_unique<Ciphers>()) {
  const std::size_t half = key.size() / 2;
  ciphers_->encryption.SetKey(octets(key), half);
  ciphers_->decryption.SetKey(octets(key), half);
  ciphers_->tweaking.SetKey(octets(key.subspan(half)), half);
  ciphers_->unit = unit.value;
}

Xts::~Xts() = default;

void Xts::encrypt(std::uint64_t address, ByteView in, ByteSpan out) const {
  ciphers_->process(ciphers_->encryption, address, in, out);
}

void Xts::decrypt(std::uint64_t address, ByteView in, ByteSpan out) const {
  ciphers_->process(ciphers_->decryption, address, in, out);
}

} // namespace laegis
