#include "firmware/uvm/core/placement.h"

namespace laegis::uvm {
namespace {

class PreferredPlacement : public Placement {
public:
  explicit PreferredPlacement(Context& /*context*/) {}

  PageMask remote(const BlockFaults& faults, const PageMask& arriving) override {
    const VaBlock& block = *faults.block;
    return block.preferred == Processor::cpu ? arriving - block.read_mostly : PageMask{};
  }
};

const Registered preferred_placement_registered = placement_seam.add<PreferredPlacement>(
    placement_seam.model("preferred"),
    "NVIDIA's without CC: pages that prefer the CPU are mapped remotely, unless read-mostly.");

} // namespace
} // namespace laegis::uvm
