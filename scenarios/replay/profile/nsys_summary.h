#pragma once

#include "scenarios/replay/profile/nsys_scratch.h"
#include "scenarios/replay/profile/nsys_trace.h"

namespace laegis::nsys {

/// What a replay must know of the whole trace before it starts.
struct TraceSummary {
  /// For a machine with so many GPUs.
  TraceSummary(const Trace& trace, unsigned gpus);

  ScratchArrays::Sizes largest;
  const Call* context_call = nullptr; // which began by creating the context
  Time context_creation{};
  Time last_work_end = Time::min();
  std::optional<std::string> sign_of_cc;
  std::optional<std::string> name_in_two_cases;
  bool is_of_hip = false;
  bool has_collectives = false;
  bool has_copies_in_graphs = false;
  bool has_several_threads = false;
  Count gpus_needed; // for each to have its own work, and a peer if it sends to one
  bool has_managed_memory = false;

private:
  void note_kernel(const std::string& name, std::set<std::string>& folded_names);
};

} // namespace laegis::nsys
