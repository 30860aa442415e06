#include "scenarios/replay/profile/nsys_replay.h"

#include "firmware/runtime/scoped_gpu.h"
#include "firmware/runtime/untimed.h"
#include "scenarios/workloads/common/timed_kernel.h"

#include <fmt/format.h>

namespace laegis::nsys {
namespace {

constexpr Count not_ready = 600; // cudaErrorNotReady: a poll's answer, and no failure

// These stand in for work that the driver has built in, so no module is loaded for them.
constexpr std::string_view memset_kernel = "memset";
constexpr std::string_view device_copy_kernel = "device copy";

SetUpCosts begin_unmeasured(Runtime& runtime) {
  runtime.measure(false);
  return SetUpCosts::measure(runtime);
}

/// CUDA's blocking upload returns once pageable bytes are staged, even before earlier work ends.
bool blocks(const Call& call, const GpuWork& work, Time ready) {
  return work.kind == GpuWork::Kind::copy && call.function != nullptr &&
         !call.function->asynchronous &&
         (ready <= call.end || work.copy.pinned || !work.copy.upload);
}

ScratchArrays::Sizes scratch_sizes(ScratchArrays::Sizes traced, Change change) {
  if (change == Change::pin_buffers) {
    traced.pinned = std::max(traced.pinned, traced.pageable);
  }
  return traced;
}

} // namespace

Replay::Replay(Runtime& runtime, const CallCosts& without_cc, const TraceSummary& summary,
               const Settings& settings)
    : runtime_(runtime), without_cc_(without_cc), summary_(summary),
      added_within_gpu_(settings.added_within_gpu), change_(settings.change),
      keeps_fast_copies_(settings.keeps_fast_copies),
      keeps_peer_copies_(settings.keeps_peer_copies), set_up_(begin_unmeasured(runtime)),
      scratch_(runtime, scratch_sizes(summary.largest, change_)), streams_(runtime) {
  for (unsigned gpu = 0; gpu < runtime.gpu_count(); ++gpu) {
    const ScopedGpu selected{runtime, gpu};
    for (const std::string_view name : {device_copy_kernel, memset_kernel}) {
      loaded_kernels_.emplace(gpu, name);
      runtime.launch(workloads::timed_kernel(std::string{name}, {}));
    }
  }
  runtime.measure(true);
}

Totals Replay::run(const Trace& trace) {
  runtime_.await_other_tenants();
  reached_ = trace.calls().front().start;
  const TracedAndReplayed start{reached_, runtime_.now()};
  for (const Call& traced : trace.calls()) {
    play_calls_ended_by(traced.start);
    if (traced.start > summary_.last_work_end) { // the capture may lack the wait for it
      wait_for_all();
    }
    Call call = traced;
    if (&traced == summary_.context_call) {
      call.start += summary_.context_creation; // which makes it a gap before the call
    }
    if (call.work.empty()) {
      open_calls_.emplace(call.end, call);
    } else {
      issue(call);
    }
  }
  play_calls_ended_by(Time::max());
  wait_for_all();

  // The machine created its context before the replay began, and took this much longer over it.
  const Time added = summary_.context_call == nullptr
                         ? Time{}
                         : std::max(set_up_.context - without_cc_.set_up.context, Time{});
  totals_.context_creation = {summary_.context_creation, summary_.context_creation + added};
  totals_.whole_run = {reached_ - start.traced, runtime_.now() - start.replayed + added};
  totals_.unmodelled.add(trace.left_out());
  return std::move(totals_);
}

void Replay::wait_for_all() {
  if (const std::optional<Time> ready = streams_.wait_for_all()) {
    reached_ = std::max(reached_, *ready);
    note_completion(reached_);
  }
}

Replay::Interval Replay::advance_to_call(const Call& call) {
  const Time from = std::max(call.start, reached_);
  if (change_ != Change::use_graphs || !applies(change_, call)) { // a graph needs no dispatching
    runtime_.work(from - reached_);
  }
  reached_ = std::max(call.end, from);
  return {from, reached_};
}

void Replay::play_calls_ended_by(Time time) {
  while (!open_calls_.empty() && open_calls_.begin()->first <= time) {
    play_host_call(open_calls_.extract(open_calls_.begin()).mapped());
  }
}

void Replay::play_host_call(const Call& call) {
  using enum Function::Kind;
  const Function& function = *call.function;
  const Interval interval = advance_to_call(call);
  if (applies(change_, call)) {
    return;
  }
  const bool was_polling = polling_threads_.erase(call.thread) > 0;
  if (function.polls && call.result == not_ready) {
    polling_threads_.insert(call.thread);
  } else if (call.result != 0) {
    totals_.failed.add(fmt::format("{} with error {}", function.name, call.result),
                       interval.length());
    runtime_.work(interval.length());
    return;
  }
  // Only a poll that ends a loop of polls is a wait.
  const bool is_passing_poll =
      function.polls && !call.is_poll_loop && (call.result == not_ready || !was_polling);

  switch (is_passing_poll ? other : function.kind) {
  case device_allocation:
  case pinned_allocation:
  case managed_allocation:
    allocate(interval.length(), without_cc_.set_up.allocation, set_up_.allocation);
    break;
  case release:
    allocate(function.asynchronous ? interval.length() : wait(call, interval),
             without_cc_.set_up.release, set_up_.release);
    break;
  case device_wait:
  case stream_wait:
  case event_wait: runtime_.work(wait(call, interval)); break;
  case event_record:
    runtime_.lengthen_next_call(interval.length() - without_cc_.set_up.marker);
    streams_.record(call);
    totals_.added_to_events += std::max(set_up_.marker - without_cc_.set_up.marker, Time{});
    break;
  case stream_wait_event:
    runtime_.work(interval.length());
    streams_.follow(call);
    break;
  default:
    const bool lacks_work = function.kind == Function::Kind::launch || function.kind == transfer ||
                            function.kind == graph_launch;
    totals_.unmodelled.add(function.name + (lacks_work ? " without GPU work" : ""),
                           interval.length());
    if (!function.polls && interval.length() > 100us && streams_.ends_with_work(call)) {
      totals_.unknown_waits.add(function.name, interval.length());
    }
    runtime_.work(interval.length());
  }
}

/// Returns what is left of the call after its wait.
Time Replay::wait(const Call& call, Interval interval) {
  const std::optional<Time> ready = streams_.wait(call);
  if (!ready) {
    return interval.length();
  }
  note_completion(interval.until - interval.after(*ready));
  return interval.after(*ready);
}

// A call much shorter than the model's was served from a pool, and never left the process.
void Replay::allocate(Time traced, Time without_cc, Time here) {
  const double share =
      traced < without_cc ? std::chrono::duration<double>{traced} / without_cc : 1.0;
  const Time estimated = std::chrono::round<Time>(std::max(here - without_cc, Time{}) * share);
  runtime_.work(traced + estimated);
  totals_.allocation_calls.traced += traced;
  totals_.allocation_calls.replayed += traced + estimated;
}

void Replay::issue(const Call& call) {
  const Interval interval = advance_to_call(call);
  if (!first_issue_) {
    first_issue_ = {interval.from, runtime_.now()};
  }
  const Time call_start = runtime_.now();
  Time waited_until = streams_.queue_full_until(call);
  for (const GpuWork& work : call.work) {
    const StreamMap::Place place = streams_.place(call, work);
    const bool is_copy = work.kind == GpuWork::Kind::copy;
    const bool blocking = blocks(call, work, place.ready);
    // A pageable copy that was over sooner than the model's had no time to wait.
    const bool may_wait = blocking || (is_copy && !work.copy.pinned && place.ready <= call.end &&
                                       interval.length() > without_cc_.of(work.copy, false));
    const bool is_first = &work == &call.work.front();
    if (may_wait && is_first) {
      waited_until = std::max(waited_until, place.ready);
    }
    // A graph's call has its time before its first node.
    const Time own = is_first ? interval.after(waited_until) : Time{};
    const Time issued = is_first ? interval.until - own : interval.until;
    const Time start = runtime_.now();
    if (is_copy) {
      if (may_wait && !blocking && place.ready > interval.from) { // or the wait would hide `own`
        runtime_.synchronize(place.stream);
      }
      copy(call, work, place, blocking, issued, own);
    } else {
      launch(call, work, place, issued, own);
    }
    note_call_time(call, work, runtime_.now() - start);
    streams_.queued(work, place.stream);
    if (blocking) {
      streams_.completed(work, place.ready);
      note_completion(interval.until);
    }
  }
  if (call.function != nullptr) {
    note_added(call, runtime_.now() - call_start - interval.length());
  }
}

void Replay::note_call_time(const Call& call, const GpuWork& work, Time replayed) {
  if (call.function != nullptr) {
    const bool is_copy = work.kind == GpuWork::Kind::copy || work.kind == GpuWork::Kind::peer_copy;
    TracedAndReplayed& calls = is_copy ? totals_.copy_calls : totals_.launch_calls;
    calls.traced += &work == &call.work.front() ? call.end - call.start : Time{};
    calls.replayed += replayed;
  }
}

void Replay::note_added(const Call& call, Time added) {
  totals_.dearest.add(call, added);
  const auto& [last, added_to_last] = last_issue_;
  if (last.thread != call.thread) {
    totals_.held_other_threads +=
        std::max(added_to_last - std::max(call.start - last.end, Time{}), Time{});
  }
  last_issue_ = {call, added};
}

Kernel Replay::paced(std::string_view name, Time duration, const GpuWork& work, Time ready,
                     Time issued, Time own) const {
  const Time gap = work.start - std::max(ready, work.start - longest_profile);
  // Where the GPU was quicker between two kernels than the model can be, the second makes it up.
  const Time lost = std::max(without_cc_.least_gap - gap, Time{});
  Kernel kernel = workloads::timed_kernel(std::string{name}, std::max(duration - lost, Time{}));
  kernel.added_latency = gap - without_cc_.queue_gap;
  if (ready <= issued + own) {
    kernel.added_latency = std::min(kernel.added_latency, Time{});
    kernel.not_before = runtime_.now() + (work.start - issued);
  }
  return kernel;
}

void Replay::launch(const Call& call, const GpuWork& work, StreamMap::Place place, Time issued,
                    Time own) {
  using enum GpuWork::Kind;
  const std::string_view name = work.kind == memset        ? memset_kernel
                                : work.kind == device_copy ? device_copy_kernel
                                                           : std::string_view{*work.name};
  if (work.kind == peer_copy && !keeps_peer_copies_ && call.function != nullptr) {
    copy_to_peer(work, place, issued, own);
    return;
  }
  Kernel paced_kernel = paced(name, work.end - work.start, work, place.ready, issued, own);
  if (work.kind == peer_copy) {
    runtime_.work(own);
    runtime_.hold(place.stream, std::move(paced_kernel));
    return;
  }
  if (applies(change_, call)) { // it is part of an earlier launch
    paced_kernel.not_before = {};
    paced_kernel.added_latency = change_ == Change::fuse_launches
                                     ? -without_cc_.queue_gap
                                     : std::min(paced_kernel.added_latency, Time{});
    runtime_.hold(place.stream, std::move(paced_kernel));
    return;
  }
  // A call may go on after its work has begun, as a graph's does.
  const Time rest = work.start < issued + own
                        ? std::min(issued + own - work.start + without_cc_.queue_gap, own)
                        : Time{};
  // The trace's time for a module replaces the model's. What CC adds to it stays.
  const bool loads_module = loaded_kernels_.insert({place.stream.gpu, name}).second;
  runtime_.lengthen_next_call(own - rest - without_cc_.launch -
                              (loads_module ? without_cc_.module_load : Time{}) +
                              (work.kind == device_copy ? added_within_gpu_ : Time{}));
  std::optional<Untimed> before_capture;
  if (call.function == nullptr) {
    before_capture.emplace(runtime_);
  }
  runtime_.launch(std::move(paced_kernel), place.stream);
  if (rest > Time{}) {
    runtime_.work(rest);
    runtime_.machine().context.stats.timer("runtime.launch_ns") += rest;
  }
}

void Replay::note_completion(Time traced) {
  totals_.measured = {traced - first_issue_.value().traced,
                      runtime_.now() - first_issue_.value().replayed};
}

} // namespace laegis::nsys
