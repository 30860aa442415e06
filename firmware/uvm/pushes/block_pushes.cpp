#include "firmware/uvm/core/pushes.h"
#include "models/base/config/former_value.h"

namespace laegis::uvm {
namespace {

const FormerValue former_pushes{driver_model, "driver.pushes.model", "block"};

class BlockPushes : public PushForming {
public:
  explicit BlockPushes(Context& /*context*/) {}

  std::vector<PageMask> split(const VaBlock& /*block*/, const PageMask& /*pages*/) override {
    return {};
  }
};

const Registered block_pushes_registered = pushes_seam.add<BlockPushes>(
    pushes_seam.model("block"), "One push copies and maps all of a block's pages.");

} // namespace
} // namespace laegis::uvm
