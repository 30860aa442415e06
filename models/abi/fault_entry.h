#pragma once

#include "models/base/crypto/gcm.h"

namespace laegis {

enum class AccessType : std::uint8_t { read = 0, write = 1, atomic = 2 };
enum class FaultType : std::uint8_t { pde = 0, pte = 2, read_only = 6 };

using FaultWords = std::array<std::uint64_t, 4>;

/// A replayable fault, in the 32-byte layout of Volta to Hopper.
struct FaultEntry {
  VirtAddr page;
  AccessType access = AccessType::read;
  FaultType type = FaultType::pte;
  unsigned client = 0;
  Time raised{};
  bool valid = true;
  Count duplicates = 0; // other raw entries that a relay has dropped, and counts here

  static constexpr BitField address_bits{63, 12};   // of word 1; word 2 is the time in ns
  static constexpr BitField duplicates_bits{23, 0}; // the rest are of word 3
  static constexpr BitField type_bits{36, 32};
  static constexpr BitField replayable_bit{39, 39};
  static constexpr BitField client_bits{46, 40};
  static constexpr BitField access_bits{51, 48};
  static constexpr BitField valid_bit{63, 63};

  constexpr FaultWords pack() const {
    return {0, page.value & address_bits.mask(), whole_ns(raised),
            type_bits.put(static_cast<Count>(type)) | replayable_bit.put(1) |
                client_bits.put(client) | access_bits.put(static_cast<Count>(access)) |
                valid_bit.put(valid) | duplicates_bits.put(duplicates)};
  }

  static constexpr FaultEntry unpack(const FaultWords& words) {
    return {VirtAddr{words[1] & address_bits.mask()},
            static_cast<AccessType>(access_bits.get(words[3])),
            static_cast<FaultType>(type_bits.get(words[3])),
            static_cast<unsigned>(client_bits.get(words[3])),
            Time{static_cast<Time::rep>(words[2] * 1000)},
            valid_bit.get(words[3]) != 0,
            duplicates_bits.get(words[3])};
  }
};

/// One slot of the fault ring. When sealed, the valid byte is the AAD and the nonce is the
/// slot's number, counted from 1 over all slots ever written.
struct FaultSlot {
  FaultWords entry{};
  Tag tag{};
  std::uint8_t valid = 0;
  std::array<std::uint8_t, 15> padding{};
};
inline constexpr Bytes fault_slot_size{sizeof(FaultSlot)};

} // namespace laegis
