#pragma once

#include "models/base/seam.h"
#include "models/tlm/component.h"
#include "models/tlm/sockets.h"

namespace laegis {

/// What joins host and GPU. MMIO goes down it; DMA and interrupts come up.
class Link : public Component {
public:
  Link(const sc_core::sc_module_name& name, Context& context)
      : Component(name, context), from_host("from_host", std::bind_front(&Link::downstream, this)),
        from_device("from_device", std::bind_front(&Link::upstream, this)) {}

  Target from_host;
  Initiator to_device{"to_device"};
  Target from_device;
  Initiator to_host{"to_host"};

  /// When each direction is sending, for `--vcd`. There are too many of these for the timeline.
  Probe<Span> sending;

private:
  virtual Time downstream(const Transaction& transaction, Time at) = 0;
  virtual Time upstream(const Transaction& transaction, Time at) = 0;
};

inline const Seam<Link, const char*, Context&> link_seam{every_model, "pcie", "pcie",
                                                         "The link between host and GPU."};

} // namespace laegis
