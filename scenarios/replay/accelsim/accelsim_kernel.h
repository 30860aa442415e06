#pragma once

#include "scenarios/replay/accelsim/accelsim_block.h"

namespace laegis::traces::accelsim {

/// What the kernel files had, counted in instructions of a warp.
struct InstructionCounts {
  Count instructions = 0;
  Count loads = 0;
  Count stores = 0;
  Count atomics = 0;
  Count inactive = 0; // with no active lane, or no element in bounds
  Count shared = 0;
  Count local = 0;
  Count constant = 0;
  Count unknown = 0;
  std::set<std::string> unknown_opcodes; // the first few
  Bytes lane_bytes;
  Count missing_blocks = 0;
};

inline constexpr std::string_view partial_hint =
    "set workload.partial=true to replay what is there";

/// Records the kernel of one file. If `partial`, a file that is cut gives its whole blocks.
void record_kernel(const std::filesystem::path& path, bool partial, BlockRounds& rounds,
                   AccessTrace& trace, InstructionCounts& counts);

} // namespace laegis::traces::accelsim
