#include "firmware/uvm/core/placement.h"
#include "models/base/config/former_value.h"

namespace laegis::uvm {
namespace {

const FormerValue former_placement{driver_model, "driver.placement.model", "migrate"};

class MigratePlacement : public Placement {
public:
  explicit MigratePlacement(Context& /*context*/) {}

  PageMask remote(const BlockFaults& /*faults*/, const PageMask& /*arriving*/) override {
    return {};
  }
};

const Registered migrate_placement_registered = placement_seam.add<MigratePlacement>(
    placement_seam.model("migrate"), "Every page migrates, as it must under CC.");

} // namespace
} // namespace laegis::uvm
