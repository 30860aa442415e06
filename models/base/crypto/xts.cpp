#include "models/base/crypto/xts.h"

#include "models/base/crypto/octets.h"

#include <cryptopp/aes.h>

#include <cstring>

namespace laegis {
namespace {

using CryptoPP::BlockTransformation;

/// Four 32-bit lanes, the least significant first, in a vector register.
using AesBlock [[gnu::vector_size(16)]] = std::int32_t;
using WideLanes [[gnu::vector_size(16)]] = std::uint64_t;
constexpr std::size_t page_blocks = page_size.value / sizeof(AesBlock);

/// Multiplication by x in GF(2^128), as IEEE 1619 defines it.
AesBlock next_tweak(AesBlock tweak) {
  constexpr AesBlock carries{0x87, 0, 1, 0}; // of the top bit, and of the low half's
  const AesBlock signs = __builtin_shufflevector(tweak, tweak, 3, 3, 1, 1) >> 31;
  return std::bit_cast<AesBlock>(std::bit_cast<WideLanes>(tweak) << 1) ^ (signs & carries);
}

struct PageOfBlocks {
  AesBlock blocks[page_blocks]; // NOLINT(*-c-arrays): a template would drop the vector's attribute

  unsigned char* raw() { return reinterpret_cast<unsigned char*>(blocks); }
};

} // namespace

struct Xts::Ciphers {
  CryptoPP::AES::Encryption encryption;
  CryptoPP::AES::Decryption decryption;
  CryptoPP::AES::Encryption tweaking;
  std::size_t unit = 0;

  /// Makes the tweak of each block of `in`, and XORs the block with it.
  void whiten(std::uint64_t address, ByteView in, PageOfBlocks& tweaks,
              PageOfBlocks& whitened) const {
    const std::size_t units = in.size() / unit;
    const std::size_t blocks_per_unit = unit / sizeof(AesBlock);
    PageOfBlocks firsts;
    for (std::size_t i = 0; i < units; ++i) {
      firsts.blocks[i] = std::bit_cast<AesBlock>(WideLanes{address + i * unit, 0});
    }
    tweaking.AdvancedProcessBlocks(firsts.raw(), nullptr, firsts.raw(), units * sizeof(AesBlock),
                                   BlockTransformation::BT_AllowParallel);
    for (std::size_t i = 0, block = 0; i < units; ++i) {
      AesBlock tweak = firsts.blocks[i];
      for (const std::size_t end = block + blocks_per_unit; block < end; ++block) {
        AesBlock data;
        std::memcpy(&data, &in[block * sizeof data], sizeof data);
        tweaks.blocks[block] = tweak;
        whitened.blocks[block] = data ^ tweak;
        tweak = next_tweak(tweak);
      }
    }
  }

  void process(const BlockTransformation& cipher, std::uint64_t address, ByteView in,
               ByteSpan out) const {
    const std::size_t batch = page_size.value / unit * unit;
    PageOfBlocks tweaks;
    PageOfBlocks whitened;
    for (std::size_t done = 0; done < in.size(); done += batch) {
      const std::size_t size = std::min(batch, in.size() - done);
      whiten(address + done, in.subspan(done, size), tweaks, whitened);
      cipher.AdvancedProcessBlocks(whitened.raw(), tweaks.raw(), writable_octets(out.subspan(done)),
                                   size, BlockTransformation::BT_AllowParallel);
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
