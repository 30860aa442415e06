#include "firmware/uvm/transfer/counter_transfer.h"

namespace laegis::uvm {
namespace {

class FreeTransfer : public CounterTransfer {
public:
  explicit FreeTransfer(const Parts& parts) : CounterTransfer(parts, page_counter_limit) {
    path().waive_cost();
    parts.cipher.waive_cost();
  }
};

const Registered free_transfer_registered = transfer_seam.add<FreeTransfer>(
    transfer_seam.model("free"), "Seals as counter-iv does, but the CPU's cipher takes no time.");

} // namespace
} // namespace laegis::uvm
