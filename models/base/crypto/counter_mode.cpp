#include "models/base/crypto/counter_mode.h"

#include "models/base/crypto/octets.h"

#include <cryptopp/aes.h>

namespace laegis {
namespace {

struct Seed {
  std::uint64_t address;
  Count counter;
};

} // namespace

struct CounterMode::Cipher : CryptoPP::AES::Encryption {};

CounterMode::CounterMode(ByteView key, Bytes unit)
    : cipher_(std::make_unique<Cipher>()), unit_(unit) {
  cipher_->SetKey(octets(key), key.size());
}

CounterMode::~CounterMode() = default;

void CounterMode::apply(std::uint64_t address, std::span<const Count> counters, ByteView in,
                        ByteSpan out) const {
  std::array<Seed, page_size.value / sizeof(Seed)> seeds; // NOLINT(*-member-init): filled as needed
  for (std::size_t done = 0; done < in.size(); done += sizeof seeds) {
    const std::size_t size = std::min(sizeof seeds, in.size() - done);
    for (std::size_t i = 0; i < size / sizeof(Seed); ++i) {
      const Bytes offset{done + i * sizeof(Seed)};
      seeds[i] = {address + offset.value, counters[offset / unit_]};
    }
    cipher_->AdvancedProcessBlocks(octets(bytes_of(seeds)), octets(in.subspan(done)),
                                   writable_octets(out.subspan(done)), size,
                                   CryptoPP::BlockTransformation::BT_AllowParallel);
  }
}

} // namespace laegis
