#include "scenarios/replay/profile/nsys_streams.h"

#include "firmware/runtime/scoped_gpu.h"
#include "firmware/runtime/untimed.h"
#include "scenarios/replay/profile/nsys_trace.h"

namespace laegis::nsys {
namespace {

/// CUDA queues about 1,024 launches, and fewer if their arguments are large.
constexpr std::size_t deep_queue = 512;

/// By the GPU's clock, work often ends a little after the call that waited for it.
Time end_with_skew(const Call& wait) {
  return wait.end + std::min<Time>(50us, (wait.end - wait.start) / 2);
}

} // namespace

const StreamMap::RecordedEvent* StreamMap::PendingStream::last_marker_by(Time time) const {
  const auto later = std::ranges::upper_bound(markers, time, {}, &RecordedEvent::ready);
  return later == markers.begin() ? nullptr : &*std::prev(later);
}

StreamMap::PendingStream& StreamMap::pending_stream(const GpuWork& work) {
  if (!pending_streams_.contains(work.stream)) {
    const unsigned gpu = work.gpu % runtime_.gpu_count();
    std::vector<Stream>& spare = spare_[gpu];
    if (spare.empty()) {
      const ScopedGpu selected{runtime_, gpu};
      spare.push_back(runtime_.create_stream());
    }
    pending_streams_.emplace(work.stream, PendingStream{spare.back()});
    spare.pop_back();
  }
  return pending_streams_.at(work.stream);
}

StreamMap::Place StreamMap::place(const Call& call, const GpuWork& work) {
  const Untimed inferred{runtime_}; // the trace has the time of the calls that made these waits
  PendingStream& pending = pending_stream(work);
  Time ready = pending.end;
  bool follows_event = false;
  if (const Function* function = call.function) {
    if (function->kind == Function::Kind::transfer && !function->asynchronous &&
        !function->per_thread_stream) {
      legacy_stream_ = work.stream;
    }
    Thread& thread = threads_[call.thread];
    thread.last_stream = work.stream;
    follows_event = std::exchange(thread.follows, false);
    if (follows_event) {
      ready = std::max(ready, follow_event(pending, work));
    }
  }
  ready = follow_streams(pending, work, ready);

  awaited_.erase(awaited_.begin(), awaited_.upper_bound(call.start));
  // It waited for an event that the capture lacks, or for an engine that the other held.
  const auto is_copy = [](const GpuWork& each) { return each.kind == GpuWork::Kind::copy; };
  if (work.awaited != nullptr && work.awaited->end > ready &&
      (follows_event || is_copy(work) == is_copy(*work.awaited))) {
    ready = work.awaited->end;
    for (auto [each, last] = awaited_.equal_range(ready); each != last; ++each) {
      runtime_.stream_wait_event(pending.stream, each->second);
    }
  }
  pending.start = work.start;
  pending.end = std::max(pending.end, work.end);
  unfinished_.push(work.end);
  return {pending.stream, ready};
}

void StreamMap::queued(const GpuWork& work, Stream stream) {
  if (work.is_awaited) {
    const Untimed inferred{runtime_};
    awaited_.emplace(work.end, runtime_.record(stream));
  }
}

Time StreamMap::follow_event(const PendingStream& pending, const GpuWork& work) {
  Time ready = Time::min();
  for (const auto& [stream, other] : pending_streams_) {
    const RecordedEvent* marker = other.last_marker_by(work.start);
    if (stream != work.stream && marker != nullptr && marker->ready > pending.start) {
      runtime_.stream_wait_event(pending.stream, marker->event);
      ready = std::max(ready, marker->ready);
    }
  }
  return ready;
}

// The legacy default stream and the others wait for one another.
Time StreamMap::follow_streams(const PendingStream& pending, const GpuWork& work, Time ready) {
  const auto [first, last] = work.stream == legacy_stream_
                                 ? std::pair{pending_streams_.begin(), pending_streams_.end()}
                                 : pending_streams_.equal_range(legacy_stream_);
  for (auto each = first; each != last; ++each) {
    if (const auto& [stream, other] = *each; stream != work.stream &&
                                             other.stream.gpu == pending.stream.gpu &&
                                             other.end <= work.start && other.end > pending.start) {
      runtime_.stream_wait_event(pending.stream, runtime_.record(other.stream));
      ready = std::max(ready, other.end);
    }
  }
  return ready;
}

void StreamMap::completed(const GpuWork& work, Time ready) {
  release(pending_streams_.extract(work.stream).mapped().stream);
  if (work.stream == legacy_stream_) {
    wait_for_streams_ended_by(ready);
  }
}

Time StreamMap::queue_full_until(const Call& call) {
  const auto drop_until = [&](Time time) {
    Time last = call.start;
    for (; !unfinished_.empty() && unfinished_.top() <= time; unfinished_.pop()) {
      last = unfinished_.top();
    }
    return last;
  };
  drop_until(call.start);
  return unfinished_.size() >= deep_queue ? drop_until(call.end) : call.start;
}

void StreamMap::record(const Call& call) {
  const auto found = pending_streams_.find(threads_[call.thread].last_stream);
  if (found == pending_streams_.end()) {
    runtime_.record();
    return;
  }
  PendingStream& pending = found->second;
  pending.markers.push_back({runtime_.record(pending.stream), pending.end});
  while (pending.markers.size() > 1 && pending.markers[1].ready <= call.start) {
    pending.markers.pop_front();
  }
}

bool StreamMap::ends_with_work(const Call& call) const {
  return std::ranges::any_of(pending_streams_, [&](const auto& each) {
    return std::chrono::abs(each.second.end - call.end) <= end_with_skew(call) - call.end;
  });
}

std::optional<Time> StreamMap::wait(const Call& call) {
  const Function::Kind kind = call.function->kind;
  const bool covers_all =
      kind == Function::Kind::device_wait && threads_.size() == 1 && threads_.contains(call.thread);
  std::optional<Time> ready =
      wait_for_streams_ended_by(covers_all ? call.end + clock_skew : end_with_skew(call));
  if (kind == Function::Kind::event_wait) {
    for (const auto& [stream, pending] : pending_streams_) {
      if (const RecordedEvent* marker = pending.last_marker_by(end_with_skew(call))) {
        runtime_.synchronize(marker->event);
        ready = std::max(ready.value_or(Time::min()), marker->ready);
      }
    }
  }
  return ready;
}

std::optional<Time> StreamMap::wait_for_streams_ended_by(Time time) {
  std::optional<Time> ready;
  for (auto each = pending_streams_.begin(); each != pending_streams_.end();) {
    const PendingStream& pending = each->second;
    if (pending.end > time) {
      ++each;
      continue;
    }
    runtime_.synchronize(pending.stream);
    ready = std::max(ready.value_or(Time::min()), pending.end);
    release(pending.stream);
    each = pending_streams_.erase(each);
  }
  return ready;
}

} // namespace laegis::nsys
