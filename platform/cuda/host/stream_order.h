#pragma once

#include "firmware/runtime/runtime.h"

namespace laegis::cuda {

/// A stream or an event, as the program holds it. Stream 0 is the default stream.
using Handle = std::uint64_t;

/// CUDA's streams and events on the platform's. The default stream waits for the others and they
/// wait for it, unless they are non-blocking.
class StreamOrder {
public:
  explicit StreamOrder(Runtime& runtime);

  Handle create_stream(bool is_non_blocking);
  void destroy_stream(Handle stream);
  /// Call it before queuing work there.
  Stream enter(Handle stream);
  /// These return whether it is complete.
  bool await_stream(Handle stream, bool may_block);
  bool await_event(Handle event, bool may_block);
  void synchronize();
  bool gpu_is_busy() const;

  Handle create_event(bool has_no_time);
  void destroy_event(Handle event);
  void record(Handle event, Handle stream);
  void follow(Handle stream, Handle event);
  Time elapsed(Handle start, Handle end);

private:
  struct Queue {
    Stream stream;
    bool is_non_blocking = false;
    bool is_destroyed = false;
    bool is_busy = false;          // as far as the host knows
    bool leads_default = false;    // it has work that the default stream has not followed
    Count default_followed = 0;    // how much of the default stream's work
    std::optional<Event> marker{}; // after all its work
  };
  struct Marker {
    bool has_no_time;
    std::optional<Event> event{};
  };

  Queue& queue_of(Handle stream);
  Marker& marker_of(Handle event);
  Event end_of(Queue& queue);
  Count channel_of(Stream stream) const { return (stream.index - 1) % channels_; }
  void warn_if_sharing(const Queue& queue) const;
  bool await(Event event, bool may_block);
  std::optional<Time> completion_of(Event event) const;

  Runtime& runtime_;
  Count channels_;
  std::map<Handle, Queue> queues_{{0, {}}};
  std::map<Handle, Marker> markers_;
  Handle last_handle_ = 2; // 1 and 2 are CUDA's other names for the default stream
  Count default_work_ = 0;
  std::map<Count, std::vector<Time>> completions_; // of each channel's pushes
};

} // namespace laegis::cuda
