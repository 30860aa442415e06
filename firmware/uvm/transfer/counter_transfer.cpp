#include "firmware/uvm/transfer/counter_transfer.h"

namespace laegis::uvm {
namespace {

const Model counter_iv = transfer_seam.model("counter-iv");
const Param<Count> rotate_after{
    counter_iv,
    "driver.transfer.pages_per_key",
    "2147483648",
    {"512", "4294967295"},
    "A channel's keys rotate before it would send more pages than this in either direction."};
const SealedUnit counter_unit{counter_iv};

class ChargedCounterTransfer : public CounterTransfer {
public:
  explicit ChargedCounterTransfer(const Parts& parts)
      : CounterTransfer(parts, counter_unit.in(parts.machine.context.config),
                        parts.machine.context.config[rotate_after]) {}
};

const Registered counter_transfer_registered = transfer_seam.add<ChargedCounterTransfer>(
    counter_iv, "AES-GCM with a counter for each channel as the IV, as NVIDIA's driver does it.");

} // namespace

CounterTransfer::CounterTransfer(const Parts& parts, Bytes unit, Count pages_per_key)
    : path_(parts, unit) {
  for (unsigned channel = 0; channel < parts.channels.copy_channels(); ++channel) {
    counters_.emplace_back(parts.machine, channel, pages_per_key / (unit / page_size), unit);
  }
}

void CounterTransfer::to_gpu(VaBlock& block, const PageMask& pages, Push& push) {
  path_.to_gpu(
      block, pages,
      counters_.at(push.channel()).reserve_nonces(Direction::h2d, path_.messages_in(pages), push),
      push);
}

void CounterTransfer::to_cpu(VaBlock& block, const PageMask& pages, Cause /*cause*/, Push& push) {
  path_.to_cpu(
      block, pages,
      counters_.at(push.channel()).reserve_nonces(Direction::d2h, path_.messages_in(pages), push),
      push);
}

} // namespace laegis::uvm
