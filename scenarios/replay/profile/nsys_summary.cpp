#include "scenarios/replay/profile/nsys_summary.h"

#include "models/base/util/text.h"
#include "scenarios/replay/profile/nsys_cc_detector.h"

namespace laegis::nsys {
namespace {

/// Zero unless the call is far too long for what it does itself. A launch may load a module.
Time context_creation_in(const Call& call) {
  using enum Function::Kind;
  if (call.work.empty()) {
    const Time duration = call.end - call.start;
    const Function::Kind kind = call.function->kind;
    const bool may_wait =
        kind == other || kind == device_wait || kind == stream_wait || kind == event_wait;
    return kind != query && duration >= (may_wait ? 100ms : 50ms) ? duration : Time{};
  }
  const Time before_work = std::min(call.end, call.work.front().start) - call.start;
  return before_work >= 100ms ? before_work : Time{};
}

/// The first call that needs a context creates it, unless the GPU was at work by then.
const Call* find_context_call(std::span<const Call> calls) {
  const auto issue =
      std::ranges::find_if(calls, [](const Call& call) { return !call.work.empty(); });
  for (const Call& call : std::span{calls.begin(), issue + 1}) {
    if (call.function == nullptr) {
      break;
    }
    if (const Time taken = context_creation_in(call); taken > Time{}) {
      return issue->work.front().start >= call.start + taken ? &call : nullptr;
    }
    if (call.function->allocates()) {
      break;
    }
  }
  return nullptr;
}

} // namespace

void TraceSummary::note_kernel(const std::string& name, std::set<std::string>& folded_names) {
  const auto [folded, is_new] = folded_names.insert(normalised(name));
  has_collectives = has_collectives || folded->find("nccl") != std::string::npos;
  if (!is_new) {
    name_in_two_cases = name;
  }
}

TraceSummary::TraceSummary(const Trace& trace, unsigned gpus)
    : context_call(find_context_call(trace.calls())),
      context_creation(context_call != nullptr ? context_creation_in(*context_call) : Time{}),
      gpus_needed(std::max<Count>(trace.devices().size(), trace.counts().to_peers > 0_B ? 2 : 1)),
      has_managed_memory(trace.has_migrations()) {
  CcDetector detector;
  std::optional<Id> first_thread;
  std::set<const std::string*> names;
  std::set<std::string> folded_names;
  for (const Call& call : trace.calls()) {
    for (const GpuWork& work : call.work) {
      last_work_end = std::max({last_work_end, work.end, call.start});
      if (work.kind == GpuWork::Kind::copy) {
        largest.cover(work.copy);
      } else if (work.kind == GpuWork::Kind::peer_copy && gpus > 1) {
        largest.to_peer = std::max(largest.to_peer, work.copy.size);
      } else if (work.kind == GpuWork::Kind::kernel && names.insert(work.name).second) {
        note_kernel(*work.name, folded_names);
      }
    }
    if (call.function != nullptr) {
      detector.observe(call);
      has_copies_in_graphs =
          has_copies_in_graphs ||
          (call.function->kind == Function::Kind::graph_launch &&
           std::ranges::count(call.work, GpuWork::Kind::copy, &GpuWork::kind) > 0);
      is_of_hip = is_of_hip || call.function->name.starts_with("hip");
      first_thread = first_thread.value_or(call.thread);
      has_several_threads = has_several_threads || call.thread != first_thread;
      has_managed_memory =
          has_managed_memory || call.function->kind == Function::Kind::managed_allocation;
    }
  }
  sign_of_cc = detector.reason(context_creation, trace.devices());
}

} // namespace laegis::nsys
