#include "firmware/uvm/core/batching.h"

namespace laegis::uvm {
namespace {

class ArrivalOrdering : public FaultOrdering {
public:
  explicit ArrivalOrdering(Context& /*context*/) {}

  void order(std::vector<BlockFaults>& /*batch*/) override {}
};

const Registered arrival_ordering_registered = ordering_seam.add<ArrivalOrdering>(
    ordering_seam.model("arrival"), "As they first appear in the fault buffer.");

} // namespace
} // namespace laegis::uvm
