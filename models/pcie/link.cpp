#include "models/pcie/link.h"

namespace laegis {
namespace {

/// Whether the call under way is a kernel's access. A link's variant does not tell its wires.
bool carries_remote_access = false;
/// Its `Attributes::piece`, until a wire has sent it.
Bytes burst_piece;

Rate rate_of(Count generation, Count lanes) {
  constexpr Count generation3_lane = 1'000'000'000;
  return {(generation3_lane << (generation - 3)) * lanes};
}

} // namespace

Time Link::enter(const Transaction& transaction, Time at) {
  transaction.attributes.requester = Requester::device;
  transaction.attributes.link_sealed = false;
  carries_remote_access = transaction.attributes.cargo == DmaKind::remote;
  burst_piece = transaction.attributes.piece;
  const Time done = upstream(transaction, at);
  burst_piece = {};
  carries_remote_access = false;
  return done;
}

WireParameters::WireParameters(Model link)
    : generation(link, "pcie.generation", "5", {"3", "7"},
                 "Generation 3 signals at 8 GT/s a lane, and each later one doubles it."),
      lanes(link, "pcie.lanes", "16", {"1", "32"}, "Lanes in each direction."),
      latency(link, "pcie.latency", "400ns", {"0ns", "1ms"}, "Flight time, one way."),
      max_payload(link, "pcie.max_payload", "256B", {"64B", "4KiB"}, "The most data in one TLP."),
      tlp_overhead(link, "pcie.tlp_overhead", "24B", {"0B", "256B"},
                   "Header, framing and CRC of a TLP.") {}

Wire::Wire(Context& context, const WireParameters& parameters, const std::string& name,
           const Probe<Span>& sending, Bytes extra)
    : name_(name), sending_(sending),
      rate_(rate_of(context.config[parameters.generation], context.config[parameters.lanes])),
      latency_(context.config[parameters.latency]),
      max_payload_(context.config[parameters.max_payload]),
      overhead_(context.config[parameters.tlp_overhead] + extra),
      bytes_(context.stats.counter(name + ".bytes")),
      calendar_(context.stats.timer(name + ".busy_ns")) {}

Time Wire::send(Bytes payload, Time at) {
  const Bytes piece = burst_piece > 0_B && burst_piece < payload ? burst_piece : payload;
  burst_piece = {};
  const Count packets = std::max<Count>(1, divide_up(piece, max_payload_));
  const Time each = (piece + overhead_ * packets) / rate_;
  const Time duration = piece < payload ? times(each, divide_up(payload, piece)) : each;
  const Time sent = calendar_.book(at, duration);
  bytes_ += payload.value;
  if (sending_.has_listeners()) {
    sending_({name_, "", at, sent}); // what it does not send in that time, others do
  }
  const bool slips_in = packets == 1 && piece < page_size && !carries_remote_access;
  return (slips_in ? at + duration : sent) + latency_;
}

} // namespace laegis
