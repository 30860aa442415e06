#pragma once

#include "models/base/util/bytes.h"

namespace laegis {

/// Table II's mapping, RR.RRRRRRRR.RRRRRRRB.BBCCBDDD.CCCSSSSS, within a stack. The table has three
/// bank bits for 16 banks; bit 16 is the fourth. Stacks alternate after each round of channels.
class HbmAddressMap {
public:
  static constexpr unsigned channels_per_stack = 8;
  static constexpr unsigned banks_per_channel = 16;
  static constexpr Bytes sector = 32_B;
  /// Consecutive bytes in one row of one bank.
  static constexpr Bytes stripe = 256_B;
  /// Consecutive bytes in the same row and bank of one channel after another.
  static constexpr Bytes round = stripe * channels_per_stack;

  struct Location {
    unsigned channel; // over all stacks
    unsigned bank;
    std::uint64_t row;
  };

  explicit constexpr HbmAddressMap(Count stacks) : stacks_(stacks) {}

  constexpr Count channels() const { return stacks_ * channels_per_stack; }

  constexpr Location locate(GpuAddr address) const {
    const std::uint64_t rounds = Bytes{address.value} / round;
    const std::uint64_t stack = stacks_ == 1 ? 0 : rounds % stacks_;
    const std::uint64_t local = (stacks_ == 1 ? rounds : rounds / stacks_) << 11;
    return {static_cast<unsigned>(stack * channels_per_stack + BitField{10, 8}.get(address.value)),
            static_cast<unsigned>(BitField{11, 11}.get(local) | BitField{16, 14}.get(local) << 1),
            local >> 17};
  }

private:
  Count stacks_;
};

} // namespace laegis
