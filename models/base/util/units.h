#pragma once

#include <chrono>
#include <compare>
#include <cstddef>
#include <cstdint>

namespace laegis {

using namespace std::chrono_literals;

/// Simulated time, as a point since the start of the run or as a duration.
using Time = std::chrono::duration<std::int64_t, std::pico>;
using Count = std::uint64_t;

constexpr Time times(Time each, Count count) { return each * static_cast<Time::rep>(count); }
constexpr Count whole_ns(Time time) { return static_cast<Count>(time / 1ns); }
constexpr Count divide_up(Count value, Count divisor) { return (value + divisor - 1) / divisor; }

struct Bytes {
  std::uint64_t value = 0;

  friend constexpr auto operator<=>(Bytes, Bytes) = default;
  friend constexpr Bytes operator+(Bytes a, Bytes b) { return {a.value + b.value}; }
  friend constexpr Bytes operator-(Bytes a, Bytes b) { return {a.value - b.value}; }
  friend constexpr Bytes operator*(Bytes a, Count n) { return {a.value * n}; }
  friend constexpr Count operator/(Bytes a, Bytes b) { return a.value / b.value; }
  friend constexpr Bytes operator%(Bytes a, Bytes b) { return {a.value % b.value}; }
  constexpr Bytes& operator+=(Bytes other) { return *this = *this + other; }
};

constexpr Bytes operator""_B(unsigned long long n) { return {n}; }
constexpr Bytes operator""_KiB(unsigned long long n) { return {n << 10}; }
constexpr Bytes operator""_MiB(unsigned long long n) { return {n << 20}; }
constexpr Bytes operator""_GiB(unsigned long long n) { return {n << 30}; }

constexpr Count divide_up(Bytes size, Bytes unit) { return divide_up(size.value, unit.value); }
constexpr Bytes round_up(Bytes size, Bytes unit) { return unit * divide_up(size, unit); }

inline constexpr Bytes page_size = 4_KiB;
inline constexpr Bytes big_page_size = 64_KiB;
inline constexpr Bytes block_size = 2_MiB;
inline constexpr Count pages_per_big_page = big_page_size / page_size;
inline constexpr Count pages_per_block = block_size / page_size;

/// An address in one space; addresses of different spaces do not mix.
template <class Space>
struct Address {
  std::uint64_t value = 0;

  constexpr Bytes offset_in(Bytes unit) const { return {value % unit.value}; }
  constexpr Address align_down(Bytes unit) const { return {value - value % unit.value}; }
  constexpr Address page(Count index) const { return *this + page_size * index; }

  friend constexpr auto operator<=>(Address, Address) = default;
  friend constexpr Address operator+(Address a, Bytes offset) { return {a.value + offset.value}; }
  friend constexpr Bytes operator-(Address a, Address b) { return {a.value - b.value}; }
  constexpr Address& operator+=(Bytes offset) { return *this = *this + offset; }
};

using VirtAddr = Address<struct VirtualSpace>;
using HostAddr = Address<struct HostPhysicalSpace>;
using GpuAddr = Address<struct GpuPhysicalSpace>;

constexpr Count page_in_block(VirtAddr address) {
  return address.offset_in(block_size) / page_size;
}

/// As much of `size` as lies in the page of `address`.
template <class Space>
constexpr Bytes within_page(Address<Space> address, Bytes size) {
  const Bytes rest = page_size - address.offset_in(page_size);
  return size < rest ? size : rest;
}

struct Rate {
  std::uint64_t bytes_per_second = 0;
};
struct Frequency {
  std::uint64_t hertz = 0;
};
struct Cycles {
  std::uint64_t value = 0;
};

/// The time that `amount` takes at `per_second`, rounded down to a picosecond.
constexpr Time time_for(std::uint64_t amount, std::uint64_t per_second) {
  return Time{
      static_cast<Time::rep>(static_cast<double>(amount) * 1e12 / static_cast<double>(per_second))};
}
constexpr Time operator/(Bytes size, Rate rate) {
  return time_for(size.value, rate.bytes_per_second);
}
constexpr Time operator/(Cycles cycles, Frequency clock) {
  return time_for(cycles.value, clock.hertz);
}

/// A size, or a share of a whole that only its user knows.
struct SizeOrShare {
  static constexpr std::uint64_t whole = 1'000'000;
  std::uint64_t amount = whole;
  bool is_share = true;

  constexpr Bytes of(Bytes total) const {
    return {is_share ? divide_up(total.value * amount, whole) : amount};
  }
};

} // namespace laegis
