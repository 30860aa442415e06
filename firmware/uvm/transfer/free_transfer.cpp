#include "firmware/uvm/transfer/counter_transfer.h"

namespace laegis::uvm {
namespace {

const Model free_model = transfer_seam.model("free");
const SealedUnit free_unit{free_model};

class FreeTransfer : public CounterTransfer {
public:
  explicit FreeTransfer(const Parts& parts)
      : CounterTransfer(parts, free_unit.in(parts.machine.context.config), page_counter_limit) {
    path().waive_cost();
    parts.cipher.waive_cost();
  }
};

const Registered free_transfer_registered = transfer_seam.add<FreeTransfer>(
    free_model, "Seals as counter-iv does, but the CPU's cipher takes no time.");

} // namespace
} // namespace laegis::uvm
