#include "firmware/uvm/channels.h"

#include "models/abi/push.h"
#include "models/base/errors.h"

#include <fmt/core.h>

namespace laegis::uvm {

Channels::Channels(Hal& hal, ControlCipher& cipher) : hal_(hal), cipher_(cipher) {
  const std::uint64_t engines = hal.read(reg::copy_engines);
  for (unsigned index = 0; index <= engines; ++index) {
    const HostAddr ring = hal.allocate(push::ring_size, Sharing::shared);
    for (Count slot = 0; slot < push::ring_slots; ++slot) {
      hal.zero_pages(push::slot_of(ring, slot), 1);
    }
    hal.write(reg::of_channel(reg::channel_ring, index), ring.value);
    channels_.push_back({ring});
  }
}

void Channels::follow_copies(Push& push) const {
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
  if (size_of(push.bytes_) > push::max_size) {
    device_error("driver", "a push is larger than a slot of the ring");
  }
  if (number - channel.completed > push::ring_slots) {
    wait({index, number - push::ring_slots});
  }
  push::Header header{size_of(push.bytes_)};
  header.tag = cipher_.seal({Purpose::command, Direction::h2d, index}, number,
                            bytes_of(header.size), push.bytes_);
  const HostAddr slot = push::slot_of(channel.ring, number);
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
      hal_.wait_for_interrupt(vector, seen, Waiting::spin,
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
    hal_.read(push::slot_of(channel.ring, number), writable_bytes_of(semaphore));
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
