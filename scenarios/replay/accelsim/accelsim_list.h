#pragma once

#include "scenarios/replay/accelsim/accelsim_kernel.h"

namespace laegis::traces::accelsim {

/// What a trace's files had, besides the accesses.
struct TraceContents {
  InstructionCounts counts;
  std::set<std::filesystem::path> kernel_files; // that a list names
  Count copies = 0;
  Count missing_kernels = 0;
};

/// Records a kernel list or one kernel's file. If `partial`, what is missing is passed over.
TraceContents record_trace(const std::filesystem::path& path, bool partial, BlockRounds& rounds,
                           AccessTrace& trace);

} // namespace laegis::traces::accelsim
