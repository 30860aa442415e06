#pragma once

#include "message_stream.h"
#include "models/abi/commands.h"
#include "models/abi/push.h"

namespace minimal {

/// A ring of pushes to the GPU, for one thread at a time.
class Channel {
public:
  Channel(Machine machine, unsigned index)
      : hal_(machine.hal), index_(index), ring_(memory_.allocate(push::ring_size, Sharing::shared)),
        pushes_(machine, {Purpose::command, Direction::h2d, index}),
        semaphores_(machine, {Purpose::semaphore, Direction::d2h, index}) {
    hal_.zero_pages(ring_, push::ring_size / page_size);
    hal_.write(reg::of_channel(reg::channel_ring, index_), ring_.value);
  }

  unsigned index() const { return index_; }

  void submit(std::initializer_list<cmd::Command> commands) {
    if (in_flight() == push::ring_slots) {
      retire_oldest();
    }
    std::vector<std::byte> bytes;
    for (const cmd::Command& command : commands) {
      cmd::encode(command, bytes);
    }
    push::Header header{size_of(bytes)};
    header.tag = pushes_.seal_next(bytes_of(header.size), bytes);

    const HostAddr slot = push::slot_of(ring_, pushes_.count());
    hal_.write(slot + push::header_offset, bytes_of(header));
    hal_.write(slot + push::commands_offset, bytes);
    hal_.write(reg::of_channel(reg::channel_put, index_), pushes_.count());
  }

  void drain() {
    while (in_flight() > 0) {
      retire_oldest();
    }
  }

  void run(std::initializer_list<cmd::Command> commands) {
    submit(commands);
    drain();
  }

private:
  Count in_flight() const { return pushes_.count() - semaphores_.count(); }

  /// The hypervisor can forge an interrupt, so only the semaphore proves that a push is complete.
  void retire_oldest() {
    const Count retired = semaphores_.count();
    hal_.wait_for_interrupt(channel_vector(index_), retired, WaitMode::spin, "a push to complete");
    push::Semaphore semaphore;
    hal_.read(push::slot_of(ring_, retired + 1), writable_bytes_of(semaphore));
    semaphores_.open_next(bytes_of(semaphore.push), writable_bytes_of(semaphore.payload),
                          semaphore.tag);
  }

  Hal& hal_;
  OwnedMemory memory_{hal_};
  unsigned index_;
  HostAddr ring_;
  MessageStream pushes_;
  MessageStream semaphores_;
};

} // namespace minimal
