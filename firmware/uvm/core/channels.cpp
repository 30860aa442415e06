#include "firmware/uvm/core/channels.h"

#include "models/abi/push.h"
#include "models/base/util/errors.h"

#include <fmt/format.h>

namespace laegis::uvm {

Channels::Channels(Hal& hal, ControlCipher& cipher, Count launch_queue)
    : hal_(hal), cipher_(cipher),
      copy_channels_(static_cast<unsigned>(hal.read(reg::copy_engines))),
      launch_queue_(launch_queue) {
  for (unsigned index = 0; index < copy_channels_; ++index) {
    open(push::ring_slots);
  }
  open(launch_queue_);
}

void Channels::open_user_channels() {
  stream_channels_ = hal_.read(reg::stream_channels);
  for (Count left = 2 + stream_channels_; left > 0; --left) {
    open(launch_queue_);
  }
}

unsigned Channels::open_peer_channel() {
  open(launch_queue_);
  return static_cast<unsigned>(channels_.size() - 1);
}

void Channels::open(Count slots) {
  const auto index = static_cast<unsigned>(channels_.size());
  const HostAddr ring = rings_.allocate(push::ring_size, Sharing::shared);
  for (Bytes offset; offset < push::ring_size;
       offset += std::max(push::size_of_slot(slots), page_size)) {
    hal_.zero_pages(ring + offset, 1);
  }
  hal_.write(reg::of_channel(reg::channel_ring, index), ring.value);
  if (slots != push::ring_slots) {
    hal_.write(reg::of_channel(reg::channel_slots, index), slots);
  }
  channels_.push_back({ring, slots});
}

unsigned Channels::channel_of(Stream stream) const {
  const unsigned first = user_channel(Direction::d2h) + 1;
  return stream.index == 0 ? compute_channel()
                           : first + static_cast<unsigned>((stream.index - 1) % stream_channels_);
}

bool Channels::user_channels_are_idle() {
  for (unsigned index = compute_channel(); index < channels_.size(); ++index) {
    poll(index);
    if (channels_[index].completed < channels_[index].submitted) {
      return false;
    }
  }
  return true;
}

void Channels::drain_user_channels() {
  for (unsigned index = compute_channel(); index < channels_.size(); ++index) {
    drain(index);
  }
}

Push Channels::push_after(unsigned channel, Fence fence) const {
  Push push{channel};
  if (fence.channel != channel && channels_.at(fence.channel).completed < fence.push) {
    push.add(cmd::Acquire{fence.channel, fence.push});
  }
  return push;
}

void Channels::order_after_copies(Push& push) const {
  for (unsigned index = 0; index < copy_channels(); ++index) {
    const Channel& channel = channels_[index];
    if (index != push.channel() && channel.completed < channel.submitted) {
      push.add(cmd::Acquire{index, channel.submitted});
    }
  }
}

Fence Channels::submit(Push push) {
  const unsigned index = push.channel();
  Channel& channel = channels_.at(index);
  const Count number = channel.submitted + 1;
  if (size_of(push.bytes_) > push::size_of_slot(channel.slots) - push::commands_offset) {
    device_error("driver", "a push is larger than a slot of the ring");
  }
  if (number - channel.completed > channel.slots) {
    wait({index, number - channel.slots});
  }
  push::Header header{size_of(push.bytes_)};
  header.tag = cipher_.seal({Purpose::command, Direction::h2d, index}, number,
                            bytes_of(header.size), push.bytes_);
  const HostAddr slot = push::slot_of(channel.ring, number, channel.slots);
  hal_.write(slot + push::header_offset, bytes_of(header));
  if (!push.bytes_.empty()) {
    hal_.write(slot + push::commands_offset, push.bytes_);
  }
  channel.submitted = number;
  channel.actions.push_back(std::move(push.actions_));
  hal_.write(reg::of_channel(reg::channel_put, index), number);
  return {index, number};
}

void Channels::wait(Fence fence) {
  const Channel& channel = channels_.at(fence.channel);
  const unsigned vector = channel_vector(fence.channel);
  while (channel.completed < fence.push) {
    const Count seen = hal_.interrupts(vector);
    poll(fence.channel);
    if (channel.completed < fence.push) {
      hal_.wait_for_interrupt(vector, seen, WaitMode::spin,
                              fmt::format("push {} of channel {}", fence.push, fence.channel));
    }
  }
}

void Channels::drain_copies() {
  for (unsigned index = 0; index < copy_channels(); ++index) {
    drain(index);
  }
}

void Channels::poll_copies() {
  for (unsigned index = 0; index < copy_channels(); ++index) {
    poll(index);
  }
}

void Channels::poll(unsigned index) {
  Channel& channel = channels_[index];
  while (channel.completed < channel.submitted) {
    const Count number = channel.completed + 1;
    push::Semaphore semaphore;
    hal_.synchronize();
    hal_.read(push::slot_of(channel.ring, number, channel.slots), writable_bytes_of(semaphore));
    if (semaphore.push != number) {
      return;
    }
    cipher_.open({Purpose::semaphore, Direction::d2h, index}, number, bytes_of(semaphore.push),
                 writable_bytes_of(semaphore.payload), semaphore.tag);
    channel.completed = number;
    const auto actions = std::move(channel.actions.front());
    channel.actions.pop_front();
    for (const auto& action : actions) {
      hal_.synchronize();
      action();
    }
  }
}

} // namespace laegis::uvm
