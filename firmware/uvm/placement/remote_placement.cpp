#include "firmware/uvm/core/placement.h"

namespace laegis::uvm {
namespace {

class RemotePlacement : public Placement {
public:
  explicit RemotePlacement(Context& /*context*/) {}

  PageMask remote(const BlockFaults& /*faults*/, const PageMask& arriving) override {
    return arriving;
  }
};

const Registered remote_placement_registered = placement_seam.add<RemotePlacement>(
    placement_seam.model("remote"), "Zero copy: every page that faults is mapped remotely.");

} // namespace
} // namespace laegis::uvm
