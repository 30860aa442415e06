#pragma once

#include "firmware/uvm/transfer/bounce_path.h"

namespace laegis::uvm {

/// The driver's end of one channel's two page counters, which are its IVs.
class ChannelCounters {
public:
  struct Counter {
    KeyId key;
    Nonce mask;
    Count spent = 0;

    /// Messages count from 1.
    Nonce nonce(Count message) const { return counter_nonce(mask, key.channel, message); }
  };

  ChannelCounters(Machine machine, unsigned channel, Count messages_per_key,
                  Bytes unit = page_size);

  /// For the next `messages`. If the keys have no room for them, `push` first rotates the keys.
  KeyAndNonces reserve_nonces(Direction direction, Count messages, Push& push);
  Counter& operator[](Direction direction) {
    return counters_.at(static_cast<std::size_t>(direction));
  }

private:
  void start(unsigned channel, Count generation);

  Machine machine_;
  Count messages_per_key_;
  Count& rotations_;
  std::array<Counter, 2> counters_{};
};

} // namespace laegis::uvm
