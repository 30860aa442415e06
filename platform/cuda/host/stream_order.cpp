#include "platform/cuda/host/stream_order.h"

#include "firmware/runtime/scoped_gpu.h"
#include "models/gpu/gpu_parameters.h"
#include "platform/cuda/host/call_error.h"

namespace laegis::cuda {
namespace {

/// Assumed. It lets time pass in a loop that polls.
constexpr Time query_time = 1us;

} // namespace

StreamOrder::StreamOrder(Runtime& runtime) : runtime_(runtime) {
  for (unsigned gpu = 0; gpu < runtime.gpu_count(); ++gpu) {
    Context& context = runtime.machine().gpu(gpu).context;
    channels_.push_back(context.config[stream_channel_count]);
    queues_[default_of(gpu)] = {Stream{0, gpu}};
    context.probes.push_completion.listen_to_own([this, gpu](const PushCompletion& done) {
      std::vector<Time>& times = completions_[{gpu, done.channel}];
      times.resize(done.push + 1);
      times.back() = done.time;
    });
  }
}

bool StreamOrder::share_channel(Stream one, Stream other) const {
  const Count channels = channels_[one.gpu];
  return one.gpu == other.gpu && one.index != 0 && other.index != 0 &&
         one.index % channels == other.index % channels;
}

Handle StreamOrder::create_stream(bool is_non_blocking) {
  // The stock driver deals out channels in turn. Pass over those that live streams have.
  const auto is_taken = [&](Stream stream) {
    return std::ranges::any_of(
        queues_, [&](const auto& each) { return share_channel(each.second.stream, stream); });
  };
  Stream stream = runtime_.create_stream();
  const auto live = static_cast<Count>(std::ranges::count_if(
      queues_, [&](const auto& each) { return each.second.stream.gpu == stream.gpu; }));
  while (live <= channels_[stream.gpu] && is_taken(stream)) {
    stream = runtime_.create_stream();
  }
  queues_[++last_handle_] = {stream, is_non_blocking};
  return last_handle_;
}

void StreamOrder::destroy_stream(Handle stream) {
  Queue& queue = queue_of(stream);
  if (queue.stream.index == 0) {
    throw CallError(Error::invalid_handle, "the default stream cannot be destroyed");
  }
  if (queue.is_busy) { // its work goes on
    queue.is_destroyed = true;
    queues_[++last_handle_] = queue;
  }
  queues_.erase(stream);
}

StreamOrder::Queue& StreamOrder::queue_of(Handle stream) {
  const auto found = queues_.find(stream <= 2 ? default_of(runtime_.selected_gpu()) : stream);
  if (found == queues_.end()) {
    throw CallError(Error::invalid_handle, "its stream does not exist");
  }
  return found->second;
}

Event StreamOrder::end_of(Queue& queue) {
  if (!queue.marker) {
    const ScopedGpu selected{runtime_, queue.stream.gpu};
    queue.marker = runtime_.record(queue.stream);
  }
  return *queue.marker;
}

void StreamOrder::order(Queue& later, Queue& earlier) {
  const Event end = end_of(earlier);
  const ScopedGpu selected{runtime_, later.stream.gpu};
  runtime_.stream_wait_event(later.stream, end);
}

Stream StreamOrder::enter(Handle stream) { return enter(queue_of(stream)); }

Stream StreamOrder::enter_own(Handle stream) {
  if (queue_of(stream).stream.gpu != runtime_.selected_gpu()) {
    throw CallError(Error::invalid_handle, "its stream is of another device than the current one");
  }
  return enter(stream);
}

Stream StreamOrder::enter(Queue& queue) {
  Queue& default_queue = queues_.at(default_of(queue.stream.gpu));
  if (&queue == &default_queue) {
    for (auto& [handle, other] : queues_) {
      if (other.stream.gpu == queue.stream.gpu && std::exchange(other.leads_default, false) &&
          other.is_busy) {
        order(queue, other);
      }
    }
    ++queue.work;
  } else if (!queue.is_non_blocking) {
    if (std::exchange(queue.default_followed, default_queue.work) != default_queue.work &&
        default_queue.is_busy) {
      order(queue, default_queue);
    }
    queue.leads_default = true;
  }
  if (!queue.is_busy) {
    warn_if_sharing(queue);
  }
  queue.is_busy = true;
  queue.marker.reset();
  return queue.stream;
}

void StreamOrder::queue_on(unsigned gpu, Handle stream, const std::function<void(Stream)>& work) {
  Queue& named = queue_of(stream);
  Queue& used = named.stream.gpu == gpu ? named : queues_.at(default_of(gpu));
  const ScopedGpu selected{runtime_, gpu};
  enter(named);
  if (&used == &named) {
    work(used.stream);
    return;
  }
  enter(used);
  order(used, named);
  work(used.stream);
  order(named, used);
  named.marker.reset();
}

void StreamOrder::order_defaults(unsigned gpu, unsigned other) {
  if (gpu != other) {
    Queue& earlier = queues_.at(default_of(other));
    Queue& later = queues_.at(default_of(gpu));
    enter(earlier);
    enter(later);
    order(later, earlier);
  }
}

void StreamOrder::warn_if_sharing(const Queue& queue) const {
  for (const auto& [handle, other] : queues_) {
    if (other.is_busy && share_channel(other.stream, queue.stream)) {
      runtime_.machine().context.warnings.add(
          "two streams have work on one of the gpu.stream_channels, so it takes turns where a GPU "
          "might overlap it");
    }
  }
}

std::optional<Time> StreamOrder::completion_of(Event event) const {
  const auto found = completions_.find({event.gpu, event.queue});
  if (found == completions_.end() || event.position >= found->second.size()) {
    return std::nullopt;
  }
  return found->second[event.position];
}

bool StreamOrder::await(Event event, bool may_block) {
  if (!may_block) {
    runtime_.work(query_time);
    runtime_.machine().hal.synchronize();
    if (!completion_of(event)) {
      return false;
    }
  }
  runtime_.synchronize(event);
  return true;
}

bool StreamOrder::await_stream(Handle stream, bool may_block) {
  Queue& queue = queue_of(stream);
  const auto leads = [&](const auto& each) {
    return each.second.leads_default && each.second.is_busy &&
           each.second.stream.gpu == queue.stream.gpu;
  };
  if (queue.stream.index == 0 && std::ranges::any_of(queues_, leads)) {
    enter(stream);
  }
  if (queue.is_busy && may_block) {
    runtime_.synchronize(queue.stream);
  } else if (queue.is_busy && !await(end_of(queue), false)) {
    return false;
  }
  queue.is_busy = false;
  return true;
}

bool StreamOrder::await_event(Handle event, bool may_block) {
  const std::optional<Event> recorded = marker_of(event).event;
  return !recorded || await(*recorded, may_block);
}

void StreamOrder::synchronize() {
  const auto is_own = [gpu = runtime_.selected_gpu()](const Queue& queue) {
    return queue.stream.gpu == gpu;
  };
  if (std::ranges::all_of(
          queues_, [&](const auto& each) { return is_own(each.second) || !each.second.is_busy; })) {
    synchronize_all();
    return;
  }
  for (const auto& [handle, queue] : queues_) {
    if (is_own(queue) && queue.is_busy) {
      runtime_.synchronize(queue.stream);
    }
  }
  forget_work_of(is_own);
}

void StreamOrder::synchronize_all() {
  runtime_.synchronize();
  forget_work_of([](const Queue& /*queue*/) { return true; });
}

void StreamOrder::forget_work_of(const std::function<bool(const Queue&)>& is_done) {
  for (auto& [handle, queue] : queues_) {
    // It may have had events alone.
    if (is_done(queue) && std::exchange(queue.is_busy, false) && queue.marker) {
      runtime_.synchronize(*queue.marker);
    }
  }
  std::erase_if(queues_,
                [](const auto& each) { return each.second.is_destroyed && !each.second.is_busy; });
}

bool StreamOrder::gpu_is_busy() const {
  return std::ranges::any_of(queues_, [](const auto& each) { return each.second.is_busy; });
}

Handle StreamOrder::create_event(bool has_no_time) {
  markers_[++last_handle_] = {has_no_time, runtime_.selected_gpu()};
  return last_handle_;
}

StreamOrder::Marker& StreamOrder::marker_of(Handle event) {
  const auto found = markers_.find(event);
  if (found == markers_.end()) {
    throw CallError(Error::invalid_handle, "its event does not exist");
  }
  return found->second;
}

void StreamOrder::destroy_event(Handle event) {
  marker_of(event);
  markers_.erase(event);
}

void StreamOrder::record(Handle event, Handle stream) {
  Marker& marker = marker_of(event);
  if (marker.gpu != queue_of(stream).stream.gpu) {
    throw CallError(Error::invalid_handle, "its event and its stream are of different devices");
  }
  enter(stream);
  marker.event = end_of(queue_of(stream));
}

void StreamOrder::follow(Handle stream, Handle event) {
  if (const std::optional<Event> recorded = marker_of(event).event) {
    runtime_.stream_wait_event(enter(stream), *recorded);
  }
}

Time StreamOrder::elapsed(Handle start, Handle end) {
  const auto time_of = [&](Handle event) {
    const Marker& marker = marker_of(event);
    if (!marker.event || marker.has_no_time) {
      throw CallError(Error::invalid_handle, "an event was not recorded, or has no time");
    }
    const std::optional<Time> time = completion_of(*marker.event);
    if (!time) {
      throw CallError(Error::not_ready, "an event is not complete");
    }
    return *time;
  };
  if (marker_of(start).gpu != marker_of(end).gpu) {
    throw CallError(Error::invalid_handle, "its events are of different devices");
  }
  runtime_.machine().hal.synchronize();
  return time_of(end) - time_of(start);
}

} // namespace laegis::cuda
