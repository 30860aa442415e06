#include "firmware/uvm/transfer/channel_counters.h"

#include "models/sim/key_limit.h"

namespace laegis::uvm {

ChannelCounters::ChannelCounters(Machine machine, unsigned channel, Count messages_per_key,
                                 Bytes unit)
    : machine_(machine),
      messages_per_key_(
          std::min(messages_per_key, machine.context.config[key_limit] / key_use_of(unit))),
      rotations_(machine.context.stats.counter("driver.key_rotations")) {
  start(channel, 0);
}

KeyAndNonces ChannelCounters::reserve_nonces(Direction direction, Count messages, Push& push) {
  Counter& counter = (*this)[direction];
  if (counter.spent + messages > messages_per_key_) {
    push.add(cmd::RotateChannelKeys{}); // the GPU drains the channel before it obeys
    start(counter.key.channel, counter.key.generation + 1);
    ++rotations_;
    machine_.log("driver.iv", LogLevel::info, [&] {
      return "rotate keys=channel" + std::to_string(push.channel()) +
             " generation=" + std::to_string(counter.key.generation);
    });
  }
  return {counter.key, std::nullopt,
          [&counter](Count /*page*/) { return counter.nonce(++counter.spent); }};
}

void ChannelCounters::start(unsigned channel, Count generation) {
  for (const Direction direction : {Direction::h2d, Direction::d2h}) {
    const KeyId key{Purpose::page, direction, channel, generation};
    (*this)[direction] = {key, derive_key(machine_.hal.session_secret(), key).mask};
  }
}

} // namespace laegis::uvm
