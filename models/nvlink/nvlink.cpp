#include "models/nvlink/nvlink.h"

namespace laegis {
namespace {

const Model nvlink = peer_link_seam.model("nvlink");
const Param<Rate> nvlink_rate{nvlink,
                              "peer.bandwidth",
                              "450GB/s",
                              {"1GB/s", "100TB/s"},
                              "The signalling rate of each GPU, in each direction."};
const Param<Time> nvlink_latency{
    nvlink, "peer.latency", "500ns", {"0ns", "1ms"}, "Flight time through the switch, one way."};
const Param<Bytes> nvlink_payload{
    nvlink, "peer.max_payload", "256B", {"16B", "4KiB"}, "The most data in one packet."};
const Param<Bytes> nvlink_overhead{nvlink,
                                   "peer.packet_overhead",
                                   "48B",
                                   {"0B", "256B"},
                                   "Header, framing and flow control of a packet."};
const Param<Count> nvlink_window{nvlink,
                                 "peer.window",
                                 "512",
                                 {"1", "4096"},
                                 "Pages that the engine for copies to peers has in flight."};
const Param<Count> nvlink_requests{
    nvlink,
    "peer.requests",
    "8192",
    {"1", "65536"},
    "Requests of up to 128 B that a GPU's kernels can have in flight to its peers."};

const Registered nvlink_registered = peer_link_seam.add<NvLink>(
    nvlink, "Plaintext, within a group of GPUs and switches that is trusted as a whole.");

} // namespace

NvLink::NvLink(const sc_core::sc_module_name& name, Context& context, unsigned gpus)
    : PeerLink(name, context, gpus), rate_(context.config[nvlink_rate]),
      latency_(context.config[nvlink_latency]), max_payload_(context.config[nvlink_payload]),
      overhead_(context.config[nvlink_overhead]), bytes_(context.stats.counter("peer.bytes")),
      egress_(gpus, Occupancy{context.stats.timer("peer.busy_ns")}),
      ingress_(gpus, Occupancy{receiving_}) {}

PeerLink::Depths NvLink::depths() const {
  return {context().config[nvlink_window], context().config[nvlink_requests]};
}

Time NvLink::send(unsigned sender, unsigned receiver, Bytes payload, Bytes extra, Time at) {
  const Count packets = std::max<Count>(1, divide_up(payload, max_payload_));
  const Time duration = (payload + (overhead_ + extra) * packets) / rate_;
  bytes_ += payload.value;
  const Time sent = egress_[sender].book(at, duration);
  return ingress_[receiver].book(sent - duration, duration) + latency_;
}

Time NvLink::deliver(const Message& message, Time at) {
  if (tap) {
    tap(message.bytes, {});
  }
  return send(message.sender, message.receiver, size_of(message.bytes), 0_B, at);
}

Time NvLink::carry(const Route& route, const Transaction& transaction, Time at) {
  const auto [from, to, address] = route;
  Attributes& attributes = transaction.attributes;
  attributes.link_sealed = protection() == peer::Protection::sealed;
  if (!transaction.is_write()) {
    const Initiator::Reply reply =
        to_memory[to].read(address.value, transaction.data(), send(from, to, 0_B, 0_B, at));
    attributes.content = reply.content;
    return deliver({to, from, address, true, reply.content, transaction.data()}, reply.done);
  }
  // The sender's own bytes stay as they are, whatever happens on the wire.
  std::vector<std::byte> copy;
  if (attributes.content != Content::elided) {
    copy.assign(transaction.data().begin(), transaction.data().end());
  }
  const ByteSpan bytes = copy.empty() ? transaction.data() : copy;
  const Time arrived = deliver({from, to, address, false, attributes.content, bytes}, at);
  const bool is_elided = attributes.content == Content::elided;
  return to_memory[to].write(address.value, bytes, arrived,
                             {.content = tap && !is_elided ? Content::bytes : attributes.content});
}

} // namespace laegis
