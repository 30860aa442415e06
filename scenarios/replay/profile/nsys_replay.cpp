#include "scenarios/replay/profile/nsys_replay.h"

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
  return work.kind == GpuWork::Kind::copy && !call.function->asynchronous &&
         (ready <= call.end || work.copy.pinned || !work.copy.upload);
}

} // namespace

Replay::Replay(Runtime& runtime, const CallCosts& without_cc, const TraceSummary& summary)
    : runtime_(runtime), without_cc_(without_cc), summary_(summary),
      set_up_(begin_unmeasured(runtime)), scratch_(runtime, summary.largest), streams_(runtime),
      loaded_kernels_{memset_kernel, device_copy_kernel} {
  for (const std::string_view name : loaded_kernels_) {
    runtime.launch(workloads::timed_kernel(std::string{name}, {}));
  }
  runtime.measure(true);
}

Totals Replay::run(Trace trace) {
  std::optional<Call> call = trace.next();
  reached_ = call.value().start;
  const TracedAndReplayed start{reached_, runtime_.now()};
  for (; call; call = trace.next()) {
    play_calls_ended_by(call->start);
    if (call->line == summary_.context_line) {
      call->start += summary_.context_creation; // which makes it a gap before the call
    }
    if (call->work.empty()) {
      open_calls_.emplace(call->end, *call);
    } else {
      issue(*call);
    }
  }
  play_calls_ended_by(Time::max());
  if (const std::optional<Time> ready = streams_.wait_for_all()) {
    reached_ = std::max(reached_, *ready);
    note_completion(reached_);
  }

  // The machine created its context before the replay began, and took this much longer over it.
  const Time added = summary_.context_line == 0
                         ? Time{}
                         : std::max(set_up_.context - without_cc_.set_up.context, Time{});
  totals_.context_creation = {summary_.context_creation, summary_.context_creation + added};
  totals_.whole_run = {reached_ - start.traced, runtime_.now() - start.replayed + added};
  totals_.unmodelled.add(trace.left_out());
  return std::move(totals_);
}

Replay::Interval Replay::advance_to_call(const Call& call) {
  const Time from = std::max(call.start, reached_);
  runtime_.work(from - reached_);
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
  const bool is_passing_poll = function.polls && (call.result == not_ready || !was_polling);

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
    runtime_.work(interval.length() - without_cc_.marker);
    streams_.record(call);
    break;
  case stream_wait_event:
    runtime_.work(interval.length() - without_cc_.marker);
    streams_.follow(call);
    break;
  default:
    const bool lacks_work = function.kind == Function::Kind::launch || function.kind == transfer;
    totals_.unmodelled.add(function.name + (lacks_work ? " without GPU work" : ""),
                           interval.length());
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
  Time waited_until = streams_.queue_full_until(call);
  Time modelled{};
  for (const GpuWork& work : call.work) {
    const auto [stream, ready] = streams_.place(call, work);
    const bool is_copy = work.kind == GpuWork::Kind::copy;
    const bool blocking = blocks(call, work, ready);
    const bool may_wait = blocking || (is_copy && !work.copy.pinned && ready <= call.end);
    if (may_wait && &work == &call.work.front()) {
      waited_until = std::max(waited_until, ready);
    }
    modelled += is_copy ? without_cc_.of(work.copy, blocking) : without_cc_.launch;

    TracedAndReplayed& calls = is_copy ? totals_.copy_calls : totals_.launch_calls;
    if (&work == &call.work.back()) {
      // A call that beat the model takes the model's time, and plain's error shows that.
      runtime_.lengthen_next_call(std::max(interval.after(waited_until) - modelled, Time{}));
      calls.traced += call.end - call.start;
    }
    const Time start = runtime_.now();
    is_copy ? scratch_.copy(work.copy, blocking, stream) : launch(work, stream);
    calls.replayed += runtime_.now() - start;
    if (blocking) {
      streams_.completed(work, ready);
      note_completion(interval.until);
    }
  }
}

void Replay::launch(const GpuWork& work, Stream stream) {
  const std::string_view name = work.kind == GpuWork::Kind::kernel   ? work.name
                                : work.kind == GpuWork::Kind::memset ? memset_kernel
                                                                     : device_copy_kernel;
  if (loaded_kernels_.insert(name).second) {
    // The trace's time for the module replaces the model's. What CC adds to it stays.
    runtime_.lengthen_next_call(-without_cc_.module_load);
  }
  runtime_.launch(workloads::timed_kernel(std::string{name}, work.end - work.start), stream);
}

void Replay::note_completion(Time traced) {
  totals_.measured = {traced - first_issue_.value().traced,
                      runtime_.now() - first_issue_.value().replayed};
}

} // namespace laegis::nsys
