#include "models/pcie/link.h"
#include "models/tlm/occupancy.h"

namespace laegis {
namespace {

const Model pcie = link_seam.model("pcie");
const Param<Count> generation{
    pcie,
    "pcie.generation",
    "5",
    {"3", "7"},
    "Generation 3 signals at 8 GT/s a lane, and each later one doubles it."};
const Param<Count> lanes{pcie, "pcie.lanes", "16", {"1", "32"}, "Lanes in each direction."};
const Param<Time> latency{pcie, "pcie.latency", "400ns", {"0ns", "1ms"}, "Flight time, one way."};
const Param<Bytes> max_payload{
    pcie, "pcie.max_payload", "256B", {"64B", "4KiB"}, "The most data in one TLP."};
const Param<Bytes> tlp_overhead{
    pcie, "pcie.tlp_overhead", "24B", {"0B", "256B"}, "Header, framing and CRC of a TLP."};

Rate rate_of(const Config& config) {
  constexpr Count generation3_lane = 1'000'000'000;
  return {(generation3_lane << (config[generation] - 3)) * config[lanes]};
}

class Wire {
public:
  Wire(Context& context, const std::string& name, const Probe<Span>& sending)
      : name_(name), sending_(sending), rate_(rate_of(context.config)),
        latency_(context.config[latency]), max_payload_(context.config[max_payload]),
        overhead_(context.config[tlp_overhead]), bytes_(context.stats.counter(name + ".bytes")),
        calendar_(context.stats.timer(name + ".busy_ns")) {}

  /// Returns when the last byte arrives.
  Time send(Bytes payload, Time at) {
    const Count packets = std::max<Count>(1, divide_up(payload, max_payload_));
    const Time duration = (payload + overhead_ * packets) / rate_;
    const Time sent = calendar_.book(at, duration);
    bytes_ += payload.value;
    if (sending_.heard()) {
      sending_({name_, "", at, sent}); // what it does not send in that time, others do
    }
    // Arbitration lets a lone packet in between those of a bulk transfer. A page is bulk itself.
    const bool slips_in = packets == 1 && payload < page_size;
    return (slips_in ? at + duration : sent) + latency_;
  }

private:
  std::string name_;
  const Probe<Span>& sending_;
  Rate rate_;
  Time latency_;
  Bytes max_payload_;
  Bytes overhead_;
  Count& bytes_;
  Occupancy calendar_;
};

class PcieLink : public Link {
public:
  PcieLink(const sc_core::sc_module_name& name, Context& context)
      : Link(name, context), down_(context, "pcie.h2d", sending),
        up_(context, "pcie.d2h", sending) {}

private:
  Time downstream(const Transaction& transaction, Time at) override {
    return carry(transaction, at, down_, to_device, up_);
  }

  Time upstream(const Transaction& transaction, Time at) override {
    transaction.attributes.requester = Requester::device;
    return carry(transaction, at, up_, to_host, down_);
  }

  static Time carry(const Transaction& transaction, Time at, Wire& out, Initiator& far_end,
                    Wire& back) {
    if (transaction.debug) {
      return far_end.forward(transaction, at);
    }
    if (transaction.is_write()) {
      return far_end.forward(transaction, out.send(transaction.size(), at));
    }
    return back.send(transaction.size(), far_end.forward(transaction, out.send(0_B, at)));
  }

  Wire down_;
  Wire up_;
};

const Registered registered =
    link_seam.add<PcieLink>(pcie, "PCI Express: two contended directions that carry TLPs.");

} // namespace
} // namespace laegis
