#include "firmware/uvm/core/batching.h"
#include "models/base/config/former_value.h"

namespace laegis::uvm {
namespace {

const FormerValue former_ordering{driver_model, "driver.ordering.model", "address"};

class AddressOrdering : public FaultOrdering {
public:
  explicit AddressOrdering(Context& /*context*/) {}

  void order(std::vector<BlockFaults>& batch) override {
    std::ranges::sort(batch, {}, [](const BlockFaults& faults) { return faults.block->base; });
  }
};

const Registered address_ordering_registered = ordering_seam.add<AddressOrdering>(
    ordering_seam.model("address"), "NVIDIA's: by their addresses.");

} // namespace
} // namespace laegis::uvm
