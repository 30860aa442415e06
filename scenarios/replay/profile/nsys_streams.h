#pragma once

#include "firmware/runtime/runtime.h"
#include "scenarios/replay/profile/formats/profile.h"

#include <deque>
#include <queue>

namespace laegis::nsys {

/// The trace's streams, on the runtime's. The API report has no arguments, so who waits for whom is
/// inferred, by one rule: nothing waits for work that in the trace had not ended when it went on.
/// Every time here is the trace's.
class StreamMap {
public:
  struct Place {
    Stream stream;
    Time ready; // when the work before it had ended, or the least time
  };

  explicit StreamMap(Runtime& runtime) : runtime_(runtime) {}

  /// Makes the work's stream follow what it must. The caller then queues the work there.
  Place place(const Call& call, const GpuWork& work);
  /// The caller has queued it.
  void queued(const GpuWork& work, Stream stream);
  /// The call has waited for the work that it queued.
  void completed(const GpuWork& work, Time ready);
  /// Until when the call waited for room in a full queue, or its start.
  Time queue_full_until(const Call& call);

  void record(const Call& call);
  /// The thread's next work follows an event.
  void follow(const Call& call) { threads_[call.thread].follows = true; }

  /// Whether some stream's work ends as the call does.
  bool ends_with_work(const Call& call) const;
  /// Each waits, and returns when the work that it waited for ended, if there was any.
  std::optional<Time> wait(const Call& call);
  std::optional<Time> wait_for_all() { return wait_for_streams_ended_by(Time::max()); }

private:
  struct RecordedEvent {
    Event event;
    Time ready;
  };
  /// A stream with work that the host has not waited for.
  struct PendingStream {
    Stream stream;
    Time start = Time::min(); // these two are of its last work
    Time end = Time::min();
    std::deque<RecordedEvent> markers{};

    const RecordedEvent* last_marker_by(Time time) const;
  };
  struct Thread {
    Count last_stream = 0;
    bool follows = false;
  };

  PendingStream& pending_stream(const GpuWork& work);
  void release(Stream stream) { spare_[stream.gpu].push_back(stream); }
  Time follow_event(const PendingStream& pending, const GpuWork& work);
  Time follow_streams(const PendingStream& pending, const GpuWork& work, Time ready);
  std::optional<Time> wait_for_streams_ended_by(Time time);

  Runtime& runtime_;
  std::map<Count, PendingStream> pending_streams_;
  /// By GPU. The first is always selected, so no other uses its default stream.
  std::map<unsigned, std::vector<Stream>> spare_{{0, {Stream{}}}};
  std::map<Count, Thread> threads_;
  std::multimap<Time, Event> awaited_; // after work that another stream waits for, by its end
  Count legacy_stream_ = 7;            // its number in a program's first context
  std::priority_queue<Time, std::vector<Time>, std::greater<>> unfinished_; // their ends
};

} // namespace laegis::nsys
