#pragma once

#include "scenarios/replay/profile/nsys_scratch.h"
#include "scenarios/replay/profile/nsys_trace.h"

namespace laegis::nsys {

/// What a replay must know of the whole trace before it starts.
struct TraceSummary {
  /// Reads the trace to its end, and so finds whatever is wrong with it.
  explicit TraceSummary(Trace trace);

  ScratchArrays::Sizes largest;
  Count context_line = 0; // of the call that began by creating the context, or 0
  Time context_creation{};
  std::optional<std::string> sign_of_cc;
  bool has_several_threads = false;
  bool has_several_devices = false;
  bool has_managed_memory = false;
};

} // namespace laegis::nsys
