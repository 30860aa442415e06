#pragma once

#include "scenarios/replay/common/fields.h"
#include "scenarios/replay/common/footprint.h"
#include "scenarios/replay/common/line_reader.h"

#include <bitset>

namespace laegis::traces::accelsim {

inline constexpr Count warp_size = 32;

/// What a kernel file's header says about its instruction lines.
struct TraceFormat {
  Count version = 0; // the first tracers wrote none
  bool line_numbers = false;
  /// Where shared and local memory appear among generic addresses.
  std::optional<TraceAddr> shared_window;
  std::optional<TraceAddr> local_window;
};

enum class Space : std::uint8_t { none, inactive, global, shared, local, constant, unknown };

using Registers = std::bitset<256>;

/// One instruction of one warp.
struct Instruction {
  std::string_view opcode; // without its modifiers
  std::string_view modifiers;
  Registers sources;
  Registers results;
  Space space = Space::none;
  AccessType type = AccessType::read;
  Bytes width;
  std::vector<TraceAddr> addresses; // in global memory: of active lanes, or a tile's elements
  bool is_tma = false;

  bool is_barrier() const { return opcode == "BAR"; }
  bool awaits_tma() const { return opcode == "SYNCS" && modifiers.starts_with(".PHASECHK"); }
};

/// Overwrites `into`, whose storage is used again. Errors are those of the latest line of `file`.
void parse_instruction(std::string_view line, const TraceFormat& format, const LineReader& file,
                       Instruction& into);

} // namespace laegis::traces::accelsim
