#pragma once

#include "firmware/uvm/control_cipher.h"
#include "models/abi/commands.h"

#include <deque>

namespace laegis::uvm {

/// Commands that are submitted to one channel together.
class Push {
public:
  explicit Push(unsigned channel) : channel_(channel) {}

  unsigned channel() const { return channel_; }
  void add(const cmd::Command& command) { cmd::encode(command, bytes_); }
  /// Runs on the thread that sees the push complete.
  void when_done(std::function<void()> action) { actions_.push_back(std::move(action)); }

private:
  friend class Channels;

  unsigned channel_;
  std::vector<std::byte> bytes_;
  std::vector<std::function<void()>> actions_;
};

struct Fence {
  unsigned channel;
  Count push;
};

/// The GPU's channels. One thread at a time uses the copy channels, and one the compute channel.
class Channels {
public:
  Channels(Hal& hal, ControlCipher& cipher);

  unsigned copy_channels() const { return compute_channel(); }
  unsigned compute_channel() const { return static_cast<unsigned>(channels_.size() - 1); }
  /// An ID keeps to one channel, which puts its transfers and its advances in one order.
  unsigned channel_of(BlockId id) const {
    return static_cast<unsigned>(index_of(id) % copy_channels());
  }

  /// Holds up the rest of `push` until all that was submitted to the copy channels is complete.
  void follow_copies(Push& push) const;

  Fence submit(Push push);
  void wait(Fence fence);
  void drain(unsigned channel) { wait({channel, channels_.at(channel).submitted}); }
  void drain_copies();
  /// Notes what the copy channels have completed, without waiting.
  void poll_copies();

private:
  struct Channel {
    HostAddr ring;
    Count submitted = 0;
    Count completed = 0;
    std::deque<std::vector<std::function<void()>>> actions{};
  };

  void poll(unsigned index);

  Hal& hal_;
  ControlCipher& cipher_;
  std::vector<Channel> channels_;
};

} // namespace laegis::uvm
