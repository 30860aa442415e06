#include "platform/cuda/host/stream_order.h"

#include "models/gpu/gpu_parameters.h"
#include "platform/cuda/host/call_error.h"

namespace laegis::cuda {
namespace {

/// Assumed. It lets time pass in a loop that polls.
constexpr Time query_time = 1us;

} // namespace

StreamOrder::StreamOrder(Runtime& runtime)
    : runtime_(runtime), channels_(runtime.machine().context.config[stream_channel_count]) {
  runtime.machine().context.probes.push_completion.listen([this](const PushCompletion& done) {
    std::vector<Time>& times = completions_[done.channel];
    times.resize(done.push + 1);
    times.back() = done.time;
  });
}

Handle StreamOrder::create_stream(bool is_non_blocking) {
  // The stock driver deals out channels in turn. Pass over those that live streams have.
  const auto is_taken = [&](Stream stream) {
    return std::ranges::any_of(queues_, [&](const auto& each) {
      return each.first != 0 && channel_of(each.second.stream) == channel_of(stream);
    });
  };
  Stream stream = runtime_.create_stream();
  while (queues_.size() <= channels_ && is_taken(stream)) {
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
  const auto found = queues_.find(stream <= 2 ? 0 : stream);
  if (found == queues_.end()) {
    throw CallError(Error::invalid_handle, "its stream does not exist");
  }
  return found->second;
}

Event StreamOrder::end_of(Queue& queue) {
  if (!queue.marker) {
    queue.marker = runtime_.record(queue.stream);
  }
  return *queue.marker;
}

Stream StreamOrder::enter(Handle stream) {
  Queue& queue = queue_of(stream);
  Queue& default_queue = queues_.at(0);
  if (&queue == &default_queue) {
    for (auto& [handle, other] : queues_) {
      if (std::exchange(other.leads_default, false) && other.is_busy) {
        runtime_.stream_wait_event(queue.stream, end_of(other));
      }
    }
    ++default_work_;
  } else if (!queue.is_non_blocking) {
    if (std::exchange(queue.default_followed, default_work_) != default_work_ &&
        default_queue.is_busy) {
      runtime_.stream_wait_event(queue.stream, end_of(default_queue));
    }
    queue.leads_default = true;
  }
  if (&queue != &default_queue && !queue.is_busy) {
    warn_if_sharing(queue);
  }
  queue.is_busy = true;
  queue.marker.reset();
  return queue.stream;
}

void StreamOrder::warn_if_sharing(const Queue& queue) const {
  for (const auto& [handle, other] : queues_) {
    if (handle != 0 && other.is_busy && channel_of(other.stream) == channel_of(queue.stream)) {
      runtime_.machine().context.warnings.add(
          "two streams have work on one of the gpu.stream_channels, so it takes turns where a GPU "
          "might overlap it");
    }
  }
}

std::optional<Time> StreamOrder::completion_of(Event event) const {
  const auto found = completions_.find(event.queue);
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
  const auto leads = [](const auto& each) {
    return each.second.leads_default && each.second.is_busy;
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
  runtime_.synchronize();
  for (auto& [handle, queue] : queues_) {
    if (std::exchange(queue.is_busy, false) && queue.marker) { // it may have had events alone
      runtime_.synchronize(*queue.marker);
    }
  }
  std::erase_if(queues_, [](const auto& each) { return each.second.is_destroyed; });
}

bool StreamOrder::gpu_is_busy() const {
  return std::ranges::any_of(queues_, [](const auto& each) { return each.second.is_busy; });
}

Handle StreamOrder::create_event(bool has_no_time) {
  markers_[++last_handle_] = {has_no_time};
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
  runtime_.machine().hal.synchronize();
  return time_of(end) - time_of(start);
}

} // namespace laegis::cuda
