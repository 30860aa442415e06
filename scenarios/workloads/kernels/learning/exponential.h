#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

namespace laegis::workloads {

/// e^x to about six digits, with x clamped to where the result is a normal float. It only adds and
/// multiplies, so unlike std::exp it gives the same bits on every machine.
constexpr float exponential(float x) {
  constexpr float log2_e = 1.44269504F;
  // ln 2 in two parts: the first has few bits, so its multiples are exact.
  constexpr float ln2_high = 0.693359375F;
  constexpr float ln2_low = -2.12194440e-4F;
  // Adding this rounds to an integer, and leaves that integer in the low bits.
  constexpr float rounder = 0x1.8p23F;

  x = std::clamp(x, -87.0F, 87.0F);
  const float shifted = x * log2_e + rounder;
  const float k = shifted - rounder;
  const float r = x - k * ln2_high - k * ln2_low;
  const float two_to_k = std::bit_cast<float>((std::bit_cast<std::uint32_t>(shifted) + 127) << 23);

  float series = 0;
  for (const float factorial : {720.0F, 120.0F, 24.0F, 6.0F, 2.0F, 1.0F, 1.0F}) {
    series = series * r + 1 / factorial;
  }
  return two_to_k * series;
}

} // namespace laegis::workloads
