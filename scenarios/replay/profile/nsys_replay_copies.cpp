// The Replay's copies, with the host and between GPUs.
#include "firmware/runtime/scoped_gpu.h"
#include "scenarios/replay/profile/nsys_replay.h"
#include "scenarios/workloads/common/timed_kernel.h"

namespace laegis::nsys {
namespace {

/// A hold has a cost of its own, so a shorter one is not made.
constexpr Time shortest_hold = 3us;

} // namespace

void Replay::copy(const Call& call, const GpuWork& work, StreamMap::Place place, bool blocking,
                  Time issued, Time own) {
  if (call.function == nullptr || (keeps_fast_copies_ && beats_model(work, blocking, own))) {
    copy_as_traced(work, place, blocking, issued, own);
    return;
  }
  if (call.function->kind == Function::Kind::graph_launch) { // which does not wait for its nodes
    hold_as_traced(work, place, issued, own);
    runtime_.lengthen_next_call(own - without_cc_.of(work.copy, false));
    scratch_.copy(work.copy, false, idle_stream(place.stream.gpu));
    return;
  }
  // A call that waits for its copy has the GPU's time in its own.
  const bool runs_on = !blocking && work.end > issued + own;
  if (runs_on) {
    hold_until_start(work, place, issued, own);
  }
  runtime_.lengthen_next_call(own - without_cc_.of(work.copy, blocking));
  if (!applies(change_, call)) {
    scratch_.copy(work.copy, blocking, place.stream);
  } else if (change_ == Change::pin_buffers) {
    scratch_.copy({work.copy.size, work.copy.upload, true}, blocking, place.stream);
  } else {
    const Stream idle = idle_stream(place.stream.gpu);
    scratch_.copy(work.copy, false, idle);
    runtime_.stream_wait_event(place.stream, runtime_.record(idle));
  }
  if (runs_on && work.copy.pinned) {
    hold_for_rest(work, place.stream, without_cc_.of(work.copy, true));
  }
}

void Replay::copy_to_peer(const GpuWork& work, StreamMap::Place place, Time issued, Time own) {
  hold_until_start(work, place, issued, own);
  runtime_.lengthen_next_call(own - without_cc_.launch);
  scratch_.copy_to_peer(work.copy, place.stream);
  if (runtime_.has_peer_link()) { // or its path is another than the trace's
    hold_for_rest(work, place.stream, without_cc_.to_peer(work.copy.size));
  }
}

void Replay::hold_until_start(const GpuWork& work, StreamMap::Place place, Time issued, Time own) {
  if (work.start - std::max(place.ready, issued + own) > shortest_hold) {
    Kernel gap = paced("gap", {}, work, place.ready, issued, own);
    gap.added_latency -= without_cc_.queue_gap;
    runtime_.hold(place.stream, std::move(gap));
  }
}

void Replay::hold_for_rest(const GpuWork& work, Stream stream, Time modelled) {
  if (const Time slower = work.end - work.start - modelled; slower > shortest_hold) {
    Kernel rest = workloads::timed_kernel("rest of a copy", {});
    rest.added_latency = slower - without_cc_.queue_gap;
    runtime_.hold(stream, std::move(rest));
  }
}

/// The host's time can be waived, but the link's cannot.
bool Replay::beats_model(const GpuWork& work, bool blocking, Time own) {
  const Copy& copy = work.copy;
  const Time on_gpu = work.end - work.start;
  const Time traced = blocking || !copy.pinned ? std::max(own, on_gpu) : on_gpu;
  // In the model, one direction's requests slow the other's data.
  const unsigned gpu = work.gpu % runtime_.gpu_count();
  const auto opposite = copies_end_.find({gpu, !copy.upload});
  if ((opposite != copies_end_.end() && work.start < opposite->second) ||
      traced < without_cc_.of({copy.size, copy.upload, copy.pinned || copy.size <= 64_KiB}, true)) {
    return true;
  }
  copies_end_[{gpu, copy.upload}] = work.end;
  return false;
}

void Replay::copy_as_traced(const GpuWork& work, StreamMap::Place place, bool blocking, Time issued,
                            Time own) {
  if (!blocking) {
    hold_as_traced(work, place, issued, own);
  }
  runtime_.stand_in_for_copy(work.copy.size, own,
                             blocking ? std::optional{place.stream} : std::nullopt);
}

void Replay::hold_as_traced(const GpuWork& work, StreamMap::Place place, Time issued, Time own) {
  const Time duration = work.end - work.start;
  Kernel wait = paced("copy", {}, work, place.ready, issued, own);
  wait.added_latency += duration;
  wait.not_before += wait.not_before > Time{} ? duration : Time{};
  runtime_.hold(place.stream, std::move(wait));
}

Stream Replay::idle_stream(unsigned gpu) {
  if (!idle_streams_.contains(gpu)) {
    const ScopedGpu selected{runtime_, gpu};
    idle_streams_[gpu] = runtime_.create_stream();
  }
  return idle_streams_[gpu];
}

} // namespace laegis::nsys
