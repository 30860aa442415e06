#pragma once

#include "scenarios/replay/common/footprint.h"
#include "scenarios/replay/common/line_reader.h"

#include <bitset>
#include <charconv>

namespace laegis::traces::accelsim {

inline constexpr Count warp_size = 32;

/// What a kernel file's header says about its instruction lines.
struct Dialect {
  Count version = 0; // the first tracers wrote none
  bool line_numbers = false;
  /// Where shared and local memory appear among generic addresses.
  std::optional<TraceAddr> shared_window;
  std::optional<TraceAddr> local_window;
};

enum class Space : std::uint8_t { none, global, shared, local, constant, unknown };

using Registers = std::bitset<256>;

/// One instruction of one warp.
struct Instruction {
  std::string_view opcode; // without its modifiers
  Registers sources;
  Registers results;
  Space space = Space::none; // none also if no lane is active
  AccessType type = AccessType::read;
  Bytes width;
  std::vector<TraceAddr> addresses; // of the active lanes that reach global memory

  bool is_barrier() const { return opcode == "BAR"; }
};

/// Overwrites `into`, whose storage is used again. Errors are those of the latest line of `file`.
void parse_instruction(std::string_view line, const Dialect& dialect, const LineReader& file,
                       Instruction& into);

/// Nothing unless all of `text` is a number that fits. A hexadecimal one may start with "0x".
template <class Integer>
std::optional<Integer> to_integer(std::string_view text, int base = 10) {
  if (base == 16 && (text.starts_with("0x") || text.starts_with("0X"))) {
    text.remove_prefix(2);
  }
  Integer value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
  return error == std::errc{} && end == text.data() + text.size() ? std::optional{value}
                                                                  : std::nullopt;
}

constexpr bool is_blank(char c) { return c == ' ' || c == '\t'; }

constexpr std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) {
    text.remove_prefix(1);
  }
  while (!text.empty() && is_blank(text.back())) {
    text.remove_suffix(1);
  }
  return text;
}

} // namespace laegis::traces::accelsim
