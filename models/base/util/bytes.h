#pragma once

#include "models/base/util/units.h"

#include <array>
#include <bit>
#include <span>
#include <string>
#include <type_traits>

namespace laegis {

static_assert(std::endian::native == std::endian::little, "ABI structures are copied as they lie");

using ByteSpan = std::span<std::byte>;
using ByteView = std::span<const std::byte>;
using PageBuffer = std::array<std::byte, page_size.value>;

inline constexpr PageBuffer zero_page{};

template <class T>
concept Plain = std::has_unique_object_representations_v<T>;

template <Plain T>
ByteView bytes_of(const T& object) {
  return std::as_bytes(std::span{&object, 1});
}
template <Plain T>
ByteSpan writable_bytes_of(T& object) {
  return std::as_writable_bytes(std::span{&object, 1});
}

constexpr Bytes size_of(ByteView bytes) { return {bytes.size()}; }

std::string to_hex(ByteView bytes);

/// Bits `high` down to `low` of a 64-bit word, as hardware manuals write them.
struct BitField {
  unsigned high;
  unsigned low;

  constexpr std::uint64_t mask() const { return (~std::uint64_t{0} >> (63 - high + low)) << low; }
  constexpr std::uint64_t get(std::uint64_t word) const { return (word & mask()) >> low; }
  constexpr std::uint64_t put(std::uint64_t value) const { return (value << low) & mask(); }
};

} // namespace laegis
