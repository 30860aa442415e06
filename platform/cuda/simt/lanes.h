#pragma once

#include "platform/cuda/abi/bytecode.h"

#include <array>
#include <bit>
#include <cstddef>

namespace laegis::cuda {

using LaneMask = std::uint32_t;
inline constexpr LaneMask all_lanes = ~LaneMask{0};

template <class T>
using Lanes = std::array<T, warp_lanes>;

/// A register's bytes, as its instruction's type.
template <class T>
T* lanes_of(std::byte* bytes) {
  return reinterpret_cast<T*>(bytes);
}
template <class T>
const T* lanes_of(const std::byte* bytes) {
  return reinterpret_cast<const T*>(bytes);
}

constexpr unsigned first_lane(LaneMask mask) {
  return static_cast<unsigned>(std::countr_zero(mask));
}
constexpr bool has_lane(LaneMask mask, unsigned lane) { return (mask >> lane & 1) != 0; }

template <class Action>
void for_each_lane(LaneMask mask, Action action) {
  for (; mask != 0; mask &= mask - 1) {
    action(first_lane(mask));
  }
}

/// Calls `action` with a value of the C++ type that `type` stands for.
template <class Action>
auto with_type(Scalar type, Action action) {
  switch (type) {
  case Scalar::u32: return action(std::uint32_t{});
  case Scalar::u64: return action(std::uint64_t{});
  case Scalar::i32: return action(std::int32_t{});
  case Scalar::i64: return action(std::int64_t{});
  case Scalar::f32: return action(float{});
  default: return action(double{});
  }
}

} // namespace laegis::cuda
