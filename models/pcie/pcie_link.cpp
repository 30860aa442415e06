#include "models/pcie/link.h"

namespace laegis {
namespace {

const Model pcie = link_seam.model("pcie");
const WireParameters wire{pcie};

class PcieLink : public Link {
public:
  PcieLink(const sc_core::sc_module_name& name, Context& context)
      : Link(name, context), down_(context, wire, "pcie.h2d", sending),
        up_(context, wire, "pcie.d2h", sending) {
    from_device.take_bursts();
  }

private:
  Time downstream(const Transaction& transaction, Time at) override {
    return carry(transaction, at, down_, to_device, up_);
  }

  Time upstream(const Transaction& transaction, Time at) override {
    return carry(transaction, at, up_, to_host, down_);
  }

  static Time carry(const Transaction& transaction, Time at, Wire& out, Initiator& far_end,
                    Wire& back) {
    if (transaction.debug) {
      return far_end.forward(transaction, at);
    }
    if (const Burst* burst = transaction.attributes.burst) {
      return far_end.forward(transaction, out.send(*burst, at));
    }
    if (transaction.is_write()) {
      return far_end.forward(transaction, out.send(transaction.size(), at));
    }
    return back.send(transaction.size(), far_end.forward(transaction, out.send(0_B, at)));
  }

  Wire down_;
  Wire up_;
};

const Registered pcie_link_registered =
    link_seam.add<PcieLink>(pcie, "PCI Express: two contended directions that carry TLPs.");

} // namespace
} // namespace laegis
