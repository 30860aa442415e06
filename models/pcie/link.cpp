#include "models/pcie/link.h"

namespace laegis {
namespace {

/// Whether the call under way is a kernel's access. A link's variant does not tell its wires.
bool carries_remote_access = false;

Rate rate_of(Count generation, Count lanes) {
  constexpr Count generation3_lane = 1'000'000'000;
  return {(generation3_lane << (generation - 3)) * lanes};
}

} // namespace

Time Link::enter(const Transaction& transaction, Time at) {
  transaction.attributes.requester = Requester::device;
  transaction.attributes.link_sealed = false;
  carries_remote_access = transaction.attributes.cargo == DmaKind::remote;
  const Time done = upstream(transaction, at);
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

inline Time Wire::book(Bytes payload, Time duration, Time at) {
  const Time sent = calendar_.book(at, duration);
  bytes_ += payload.value;
  if (sending_.has_listeners()) {
    sending_({name_, "", at, sent}); // what it does not send in that time, others do
  }
  return sent;
}

Time Wire::send(Bytes payload, Time at) {
  const Count packets = payload <= max_payload_ ? 1 : divide_up(payload, max_payload_);
  const Time duration = time_of(payload, packets);
  const Time sent = book(payload, duration, at);
  const bool slips_in = packets == 1 && payload < page_size && !carries_remote_access;
  return (slips_in ? at + duration : sent) + latency_;
}

Time Wire::send(const Burst& burst, Time at) {
  const Time each = time_of(burst.piece, divide_up(burst.piece, max_payload_));
  for (const Time delay : burst.delays) {
    book(burst.piece, each, at + delay);
  }
  return at + each + latency_;
}

} // namespace laegis
