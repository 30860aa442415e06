#include "scenarios/replay/profile/nsys_summary.h"

#include "scenarios/replay/profile/nsys_cc_detector.h"

namespace laegis::nsys {
namespace {

/// Zero unless the call is far too long for what it does itself. A launch may load a module.
Time context_creation_in(const Call& call) {
  if (call.work.empty()) {
    const Time duration = call.end - call.start;
    return call.function->kind != Function::Kind::other && duration >= 10ms ? duration : Time{};
  }
  const Time before_work = std::min(call.end, call.work.front().start) - call.start;
  return before_work >= 100ms ? before_work : Time{};
}

} // namespace

TraceSummary::TraceSummary(Trace trace) {
  CcDetector detector;
  bool has_context = false;
  std::optional<Count> first_thread;
  while (const std::optional<Call> call = trace.next()) {
    if (!has_context) {
      context_creation = context_creation_in(*call);
      context_line = context_creation > Time{} ? call->line : 0;
      has_context = context_line != 0 || call->function->allocates() || !call->work.empty();
    }
    detector.observe(*call);
    for (const GpuWork& work : call->work) {
      largest.cover(work.copy);
    }
    first_thread = first_thread.value_or(call->thread);
    has_several_threads = has_several_threads || call->thread != first_thread;
    has_managed_memory =
        has_managed_memory || call->function->kind == Function::Kind::managed_allocation;
  }
  sign_of_cc = detector.reason(context_creation, trace.gpu().devices());
  has_several_devices = trace.gpu().devices().size() > 1;
  has_managed_memory = has_managed_memory || trace.has_migrations();
}

} // namespace laegis::nsys
