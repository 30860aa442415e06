#pragma once

#include "models/nvlink/peer_link.h"
#include "models/tlm/occupancy.h"

namespace laegis {

/// A switch that never blocks, with a contended port for each GPU and direction.
class NvLink : public PeerLink {
public:
  NvLink(const sc_core::sc_module_name& name, Context& context, unsigned gpus);

  peer::Protection protection() const override { return peer::Protection::plaintext; }
  Time latency() const override { return latency_; }
  Depths depths() const override;

protected:
  /// Bytes on their way from one GPU to another.
  struct Message {
    unsigned sender;
    unsigned receiver;
    GpuAddr address;
    bool is_response;
    Content content;
    ByteSpan bytes;
  };

  /// Leaves in the message what the receiver takes from it. Returns when that is.
  virtual Time deliver(const Message& message, Time at);
  /// When the last byte arrives, if each packet is `extra` longer than a plain one.
  Time send(unsigned sender, unsigned receiver, Bytes payload, Bytes extra, Time at);

private:
  Time carry(const Route& route, const Transaction& transaction, Time at) override;

  Rate rate_;
  Time latency_;
  Bytes max_payload_;
  Bytes overhead_;
  Count& bytes_;
  Time receiving_{}; // the same as their sum, so no counter
  std::vector<Occupancy> egress_;
  std::vector<Occupancy> ingress_;
};

} // namespace laegis
