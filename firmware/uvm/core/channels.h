#pragma once

#include "firmware/runtime/owned_memory.h"
#include "firmware/runtime/streams.h"
#include "firmware/uvm/core/control_cipher.h"
#include "models/abi/commands.h"

#include <deque>

namespace laegis::uvm {

/// Commands that are submitted to one channel together.
class Push {
public:
  explicit Push(unsigned channel) : channel_(channel) { bytes_.reserve(usual_size); }

  unsigned channel() const { return channel_; }
  void add(const cmd::Command& command) { cmd::encode(command, bytes_); }
  template <cmd::CustomFields Fields>
  void add(const Fields& command) {
    cmd::encode(cmd::Custom{command}, bytes_);
  }
  /// Runs on the thread that sees the push complete.
  void when_done(std::function<void()> action) { actions_.push_back(std::move(action)); }

private:
  friend class Channels;

  static constexpr std::size_t usual_size = 128;

  unsigned channel_;
  std::vector<std::byte> bytes_;
  std::vector<std::function<void()>> actions_;
};

/// A push, which may have completed. Push 0 always has.
struct Fence {
  unsigned channel = 0;
  Count push = 0;
};

/// The GPU's channels. One thread at a time uses the copy channels, and the application's
/// thread all the others.
class Channels {
public:
  /// `launch_queue` is how many pushes each of the application's channels can hold.
  Channels(Hal& hal, ControlCipher& cipher, Count launch_queue);

  unsigned copy_channels() const { return copy_channels_; }
  unsigned compute_channel() const { return copy_channels_; }
  /// An ID keeps to one channel, which puts its transfers and its advances in one order.
  unsigned channel_of(BlockId id) const {
    return static_cast<unsigned>(index_of(id) % copy_channels());
  }

  /// These are for the explicit path, which opens its channels first.
  void open_user_channels();
  unsigned user_channel(Direction direction) const {
    return compute_channel() + (direction == Direction::h2d ? 1 : 2);
  }
  unsigned channel_of(Stream stream) const;
  /// After those, for a GPU that has a link to its peers. Returns its number.
  unsigned open_peer_channel();
  /// Notes what all the application's channels have completed, without waiting.
  bool user_channels_are_idle();
  void drain_user_channels();

  Fence last_of(unsigned channel) const { return {channel, channels_.at(channel).submitted}; }
  /// A push whose commands wait until `fence` is complete.
  Push push_after(unsigned channel, Fence fence) const;
  /// Holds up the rest of `push` until all that was submitted to the copy channels is complete.
  void order_after_copies(Push& push) const;
  void follow_copies(Push& push) const { order_after_copies(push); } // its name in 0.1

  Fence submit(Push push);
  void wait(Fence fence);
  /// As far as has been noted.
  bool has_completed(Fence fence) const {
    return channels_.at(fence.channel).completed >= fence.push;
  }
  void drain(unsigned channel) { wait(last_of(channel)); }
  void drain_copies();
  /// Notes what the copy channels have completed, without waiting.
  void poll_copies();

private:
  struct Channel {
    HostAddr ring;
    Count slots;
    Count submitted = 0;
    Count completed = 0;
    std::deque<std::vector<std::function<void()>>> actions{};
  };

  void open(Count slots);
  void poll(unsigned index);

  Hal& hal_;
  OwnedMemory rings_{hal_};
  ControlCipher& cipher_;
  unsigned copy_channels_;
  Count launch_queue_;
  Count stream_channels_ = 0;
  std::deque<Channel> channels_;
};

} // namespace laegis::uvm
