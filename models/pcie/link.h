#pragma once

#include "models/base/config/seam.h"
#include "models/tlm/component.h"
#include "models/tlm/occupancy.h"
#include "models/tlm/sockets.h"

namespace laegis {

/// What joins host and GPU. MMIO goes down it; DMA and interrupts come up.
class Link : public Component {
public:
  Link(const sc_core::sc_module_name& name, Context& context)
      : Component(name, context), from_host("from_host", std::bind_front(&Link::downstream, this)),
        from_device("from_device", std::bind_front(&Link::enter, this)) {}

  Target from_host;
  Initiator to_device{"to_device"};
  Target from_device;
  Initiator to_host{"to_host"};

  /// When each direction is sending, for `--vcd`. There are too many of these for the timeline.
  Probe<Span> sending;

private:
  /// A device has no say in who it is, or in whether the wire protects it.
  Time enter(const Transaction& transaction, Time at);

  virtual Time downstream(const Transaction& transaction, Time at) = 0;
  /// Sets the requester to `device`, whatever the GPU claims.
  virtual Time upstream(const Transaction& transaction, Time at) = 0;
};

inline const Seam<Link, const char*, Context&> link_seam{every_model, "pcie", "pcie",
                                                         "The link between host and GPU."};

/// Declares `pcie.generation`, `pcie.lanes` and the like for a link, so that a preset times it as
/// it does every other link that is made of wires.
struct WireParameters {
  explicit WireParameters(Model link);

  Param<Count> generation;
  Param<Count> lanes;
  Param<Time> latency;
  Param<Bytes> max_payload;
  Param<Bytes> tlp_overhead;
};

/// The timing of one contended direction of PCI Express.
class Wire {
public:
  /// `name` starts the names of its counters. Each TLP is `extra` longer than a plain one.
  Wire(Context& context, const WireParameters& parameters, const std::string& name,
       const Probe<Span>& sending, Bytes extra = {});

  /// Returns when the last byte arrives. A lone packet slips in between those of a bulk transfer,
  /// unless it is one of a kernel's many.
  Time send(Bytes payload, Time at);
  /// Sends each piece as a lone packet. Each arrives its own delay after the time that is returned.
  Time send(const Burst& burst, Time at);

private:
  Time time_of(Bytes payload, Count packets) const {
    return (payload + overhead_ * packets) / rate_;
  }
  Time book(Bytes payload, Time duration, Time at);

  std::string name_;
  const Probe<Span>& sending_;
  Rate rate_;
  Time latency_;
  Bytes max_payload_;
  Bytes overhead_;
  Count& bytes_;
  Occupancy calendar_;
};

} // namespace laegis
