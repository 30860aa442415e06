#pragma once

#include "models/base/util/bytes.h"

#include <memory>

namespace laegis {

/// MACs for a memory's 32-byte sectors: AES-CBC-MAC of address, counter and bytes, cut to 32 bits.
/// CBC-MAC is sound here because every message has the same length.
class SectorMacs {
public:
  using Mac = std::uint32_t;
  static constexpr Bytes sector = 32_B;

  explicit SectorMacs(ByteView key);
  ~SectorMacs();

  /// One for each counter. `sectors` starts at `address`, and is at most a page.
  void compute(std::uint64_t address, std::span<const Count> counters, ByteView sectors,
               std::span<Mac> macs) const;

private:
  struct Cipher;
  std::unique_ptr<Cipher> cipher_;
};

} // namespace laegis
