#include "models/base/crypto/sector_macs.h"

#include "models/base/crypto/octets.h"

#include <cryptopp/aes.h>

#include <cstring>

namespace laegis {

struct SectorMacs::Cipher : CryptoPP::AES::Encryption {};

SectorMacs::SectorMacs(ByteView key) : cipher_(std::make_unique<Cipher>()) {
  cipher_->SetKey(octets(key), key.size());
}

SectorMacs::~SectorMacs() = default;

// The sectors' chains advance together, so that AES gets many blocks in each call.
void SectorMacs::compute(std::uint64_t address, std::span<const Count> counters, ByteView sectors,
                         std::span<Mac> macs) const {
  using Block = std::array<std::uint64_t, 2>;
  std::array<Block, page_size / sector> room; // NOLINT(*-member-init): filled as needed
  const std::span chains = std::span{room}.first(counters.size());
  const auto encipher = [&, bytes = std::as_writable_bytes(chains)] {
    cipher_->AdvancedProcessBlocks(octets(bytes), nullptr, writable_octets(bytes), bytes.size(),
                                   CryptoPP::BlockTransformation::BT_AllowParallel);
  };
  for (std::size_t i = 0; i < chains.size(); ++i) {
    chains[i] = {address + (sector * i).value, counters[i]};
  }
  encipher();
  for (std::size_t offset = 0; offset < sector.value; offset += sizeof(Block)) {
    for (std::size_t i = 0; i < chains.size(); ++i) {
      Block next;
      std::memcpy(&next, &sectors[(sector * i).value + offset], sizeof next);
      chains[i] = {chains[i][0] ^ next[0], chains[i][1] ^ next[1]};
    }
    encipher();
  }
  for (std::size_t i = 0; i < chains.size(); ++i) {
    macs[i] = static_cast<Mac>(chains[i][0]);
  }
}

} // namespace laegis
