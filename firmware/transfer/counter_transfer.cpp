#include "firmware/transfer/counter_transfer.h"

namespace laegis::uvm {
namespace {

const Model counter_iv = transfer_seam.model("counter-iv");
const Param<Count> rotate_after{
    counter_iv,
    "driver.transfer.pages_per_key",
    "2147483648",
    {"512", "4294967295"},
    "A channel's keys rotate before either of its counters would pass this."};

class ChargedCounterTransfer : public CounterTransfer {
public:
  explicit ChargedCounterTransfer(const Parts& parts)
      : CounterTransfer(parts, parts.machine.context.config[rotate_after]) {}
};

const Registered registered = transfer_seam.add<ChargedCounterTransfer>(
    counter_iv, "AES-GCM with a counter for each channel as the IV, as NVIDIA's driver does it.");

} // namespace

CounterTransfer::CounterTransfer(const Parts& parts, Count pages_per_key)
    : machine_(parts.machine), path_(parts), pages_per_key_(pages_per_key),
      rotations_(parts.machine.context.stats.counter("driver.key_rotations")) {
  for (unsigned channel = 0; channel < parts.channels.copy_channels(); ++channel) {
    streams_.push_back(start_streams(channel, 0));
  }
}

void CounterTransfer::to_gpu(VaBlock& block, const PageMask& pages, Push& push) {
  path_.to_gpu(block, pages, protect(Direction::h2d, pages.count(), push), push);
}

void CounterTransfer::to_cpu(VaBlock& block, const PageMask& pages, Cause /*cause*/, Push& push) {
  path_.to_cpu(block, pages, protect(Direction::d2h, pages.count(), push), push);
}

Protection CounterTransfer::protect(Direction direction, Count pages, Push& push) {
  std::array<Stream, 2>& streams = streams_.at(push.channel());
  Stream& stream = streams.at(static_cast<std::size_t>(direction));
  if (stream.pages + pages > pages_per_key_) {
    push.add(cmd::RotateChannelKeys{}); // the GPU drains the channel before it obeys
    streams = start_streams(push.channel(), stream.key.generation + 1);
    ++rotations_;
    machine_.log("driver.iv", LogLevel::info, [&] {
      return "rotate keys=channel" + std::to_string(push.channel()) +
             " generation=" + std::to_string(stream.key.generation);
    });
  }
  return {stream.key, std::nullopt, [&stream](Count /*page*/) {
            return counter_nonce(stream.mask, stream.key.channel, ++stream.pages);
          }};
}

std::array<CounterTransfer::Stream, 2> CounterTransfer::start_streams(unsigned channel,
                                                                      Count generation) const {
  const auto start = [&](Direction direction) {
    const KeyId key{Purpose::page, direction, channel, generation};
    return Stream{key, derive_key(machine_.hal.session_secret(), key).mask};
  };
  return {start(Direction::h2d), start(Direction::d2h)};
}

} // namespace laegis::uvm
