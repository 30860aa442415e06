#include "models/cpu/memory/dma_policy.h"

namespace laegis {
namespace {

class SharedOnlyDma : public DmaPolicy {
public:
  explicit SharedOnlyDma(const Config& /*config*/) {}

  bool admits(const Transaction& /*transaction*/) const override { return false; }
};

const Registered shared_only_dma_registered = dma_policy_seam.add<SharedOnlyDma>(
    dma_policy_seam.model("shared-only"), "None: devices reach shared pages only, as under TDX 1.");

} // namespace
} // namespace laegis
