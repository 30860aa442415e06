#include "scenarios/replay/profile/nsys_streams.h"

#include "scenarios/replay/profile/nsys_trace.h"

namespace laegis::nsys {
namespace {

/// CUDA queues about 1,024 launches, and fewer if their arguments are large.
constexpr std::size_t deep_queue = 512;

} // namespace

const StreamMap::Marker* StreamMap::Lane::last_marker_by(Time time) const {
  const auto later = std::ranges::upper_bound(markers, time, {}, &Marker::ready);
  return later == markers.begin() ? nullptr : &*std::prev(later);
}

StreamMap::Lane& StreamMap::lane_of(Count stream) {
  if (!lanes_.contains(stream)) {
    if (spare_.empty()) {
      spare_.push_back(runtime_.create_stream());
    }
    lanes_.emplace(stream, Lane{spare_.back()});
    spare_.pop_back();
  }
  return lanes_.at(stream);
}

StreamMap::Place StreamMap::place(const Call& call, const GpuWork& work) {
  const Function& function = *call.function;
  if (function.kind == Function::Kind::transfer && !function.asynchronous &&
      !function.per_thread_stream) {
    legacy_stream_ = work.stream;
  }
  Lane& lane = lane_of(work.stream);
  Thread& thread = threads_[call.thread];
  thread.last_stream = work.stream;

  Time ready = lane.end;
  if (std::exchange(thread.follows, false)) {
    ready = std::max(ready, follow_event(lane, work));
  }
  ready = follow_streams(lane, work, ready, call.end);

  lane.start = work.start;
  lane.end = std::max(lane.end, work.end);
  lane.is_kernel = work.kind == GpuWork::Kind::kernel;
  unfinished_.push(work.end);
  return {lane.stream, ready};
}

Time StreamMap::follow_event(const Lane& lane, const GpuWork& work) {
  Time ready{};
  for (const auto& [stream, other] : lanes_) {
    const Marker* marker = other.last_marker_by(work.start);
    if (stream != work.stream && marker != nullptr && marker->ready > lane.start) {
      runtime_.follow(lane.stream, marker->event);
      ready = std::max(ready, marker->ready);
    }
  }
  return ready;
}

// The legacy default stream and the others wait for one another. And a kernel that was ready, yet
// began only when another stream's had ended, found the GPU full.
Time StreamMap::follow_streams(const Lane& lane, const GpuWork& work, Time ready, Time issued) {
  const auto follow = [&](const Lane& other) {
    runtime_.follow(lane.stream, runtime_.record(other.stream));
    ready = std::max(ready, other.end);
  };
  const Lane* last_kernel = nullptr;
  for (const auto& [stream, other] : lanes_) {
    if (stream == work.stream || other.end > work.start || other.end <= lane.start) {
      continue;
    }
    if (stream == legacy_stream_ || work.stream == legacy_stream_) {
      follow(other);
    } else if (other.is_kernel && (last_kernel == nullptr || other.end > last_kernel->end)) {
      last_kernel = &other;
    }
  }
  if (work.kind == GpuWork::Kind::kernel && last_kernel != nullptr &&
      last_kernel->end > std::max(ready, issued)) {
    follow(*last_kernel);
  }
  return ready;
}

void StreamMap::completed(const GpuWork& work, Time ready) {
  spare_.push_back(lanes_.extract(work.stream).mapped().stream);
  if (work.stream == legacy_stream_) {
    wait_for_streams_ended_by(ready);
  }
}

Time StreamMap::room_for(const Call& call) {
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
  const auto found = lanes_.find(threads_[call.thread].last_stream);
  if (found == lanes_.end()) {
    runtime_.record();
    return;
  }
  Lane& lane = found->second;
  lane.markers.push_back({runtime_.record(lane.stream), lane.end});
  while (lane.markers.size() > 1 && lane.markers[1].ready <= call.start) {
    lane.markers.pop_front();
  }
}

std::optional<Time> StreamMap::wait(const Call& call) {
  const Function::Kind kind = call.function->kind;
  const bool covers_all =
      kind == Function::Kind::device_wait && threads_.size() == 1 && threads_.contains(call.thread);
  std::optional<Time> ready = wait_for_streams_ended_by(call.end + (covers_all ? clock_skew : 0ms));
  if (kind == Function::Kind::event_wait) {
    for (const auto& [stream, lane] : lanes_) {
      if (const Marker* marker = lane.last_marker_by(call.end)) {
        runtime_.synchronize(marker->event);
        ready = std::max(ready.value_or(Time{}), marker->ready);
      }
    }
  }
  return ready;
}

std::optional<Time> StreamMap::wait_for_streams_ended_by(Time time) {
  std::optional<Time> ready;
  for (auto each = lanes_.begin(); each != lanes_.end();) {
    const Lane& lane = each->second;
    if (lane.end > time) {
      ++each;
      continue;
    }
    runtime_.synchronize(lane.stream);
    ready = std::max(ready.value_or(Time{}), lane.end);
    spare_.push_back(lane.stream);
    each = lanes_.erase(each);
  }
  return ready;
}

} // namespace laegis::nsys
