#pragma once

#include <cstdint>

namespace laegis {

/// Steele, Lea and Flood's SplitMix64 finaliser: every input bit reaches every output bit.
constexpr std::uint64_t scramble(std::uint64_t word) {
  word = (word ^ (word >> 30)) * 0xbf58476d1ce4e5b9;
  word = (word ^ (word >> 27)) * 0x94d049bb133111eb;
  return word ^ (word >> 31);
}

/// Random numbers by index. They are the same on every machine, and an input need not be stored
/// for a reference to read it again.
class RandomStream {
public:
  explicit constexpr RandomStream(std::uint64_t seed) : seed_(seed) {}

  constexpr std::uint64_t word(std::uint64_t index) const {
    return scramble(seed_ + index * 0x9e3779b97f4a7c15);
  }
  constexpr std::uint64_t below(std::uint64_t limit, std::uint64_t index) const {
    return word(index) % limit;
  }
  /// In [0, 1).
  constexpr float real(std::uint64_t index) const {
    return static_cast<float>(static_cast<std::int32_t>(word(index) >> 40)) * 0x1p-24F;
  }

private:
  std::uint64_t seed_;
};

} // namespace laegis
