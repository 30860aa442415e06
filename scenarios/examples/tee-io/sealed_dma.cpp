#include "models/cpu/memory/dma_policy.h"

namespace {

using namespace laegis;

class SealedDma : public DmaPolicy {
public:
  explicit SealedDma(const Config& /*config*/) {}

  bool admits(const Transaction& transaction) const override {
    return transaction.attributes.link_sealed;
  }
};

const Registered registered = dma_policy_seam.add<SealedDma>(
    dma_policy_seam.model("sealed"), "Only DMA that the link has sealed, as under TEE-IO.");

} // namespace
