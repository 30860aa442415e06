#pragma once

#include "firmware/runtime/runtime.h"

namespace laegis::cuda {

/// A stream or an event, as the program holds it. Stream 0 is the default stream.
using Handle = std::uint64_t;

/// CUDA's streams and events on the platform's. A GPU's default stream waits for its others and
/// they wait for it, unless they are non-blocking.
class StreamOrder {
public:
  explicit StreamOrder(Runtime& runtime);

  Handle create_stream(bool is_non_blocking);
  void destroy_stream(Handle stream);
  /// Call it before queuing work there.
  Stream enter(Handle stream);
  /// The same, for work that only the selected GPU's streams take.
  Stream enter_own(Handle stream);
  /// Has `gpu` do the work, in order with the stream, which may be another GPU's.
  void queue_on(unsigned gpu, Handle stream, const std::function<void(Stream)>& work);
  /// Holds up the default stream of `gpu` until that of `other` has done its work so far.
  void order_defaults(unsigned gpu, unsigned other);
  /// These return whether it is complete.
  bool await_stream(Handle stream, bool may_block);
  bool await_event(Handle event, bool may_block);
  /// For the selected GPU, or for all.
  void synchronize();
  void synchronize_all();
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
    Count work = 0;                // of a default stream: how much has been queued
    Count default_followed = 0;    // of any other: how much of that
    std::optional<Event> marker{}; // after all its work
  };
  struct Marker {
    bool has_no_time;
    unsigned gpu;
    std::optional<Event> event{};
  };

  /// The key of a GPU's default stream, which no handle of the program's equals.
  static Handle default_of(unsigned gpu) { return ~Handle{gpu}; }
  Queue& queue_of(Handle stream);
  Stream enter(Queue& queue);
  void order(Queue& later, Queue& earlier);
  bool share_channel(Stream one, Stream other) const;
  void forget_work_of(const std::function<bool(const Queue&)>& is_done);
  Marker& marker_of(Handle event);
  Event end_of(Queue& queue);
  void warn_if_sharing(const Queue& queue) const;
  bool await(Event event, bool may_block);
  std::optional<Time> completion_of(Event event) const;

  Runtime& runtime_;
  std::vector<Count> channels_; // of each GPU
  std::map<Handle, Queue> queues_;
  std::map<Handle, Marker> markers_;
  Handle last_handle_ = 2; // 1 and 2 are CUDA's other names for the default stream
  /// Of the pushes of each GPU's each channel.
  std::map<std::pair<unsigned, Count>, std::vector<Time>> completions_;
};

} // namespace laegis::cuda
