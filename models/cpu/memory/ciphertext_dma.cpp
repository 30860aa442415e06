#include "models/cpu/memory/dma_policy.h"

namespace laegis {
namespace {

class CiphertextDma : public DmaPolicy {
public:
  explicit CiphertextDma(const Config& /*config*/) {}

  bool admits(const Transaction& /*transaction*/) const override { return true; }
  bool passes_ciphertext() const override { return true; }
};

const Registered ciphertext_dma_registered = dma_policy_seam.add<CiphertextDma>(
    dma_policy_seam.model("ciphertext"),
    "Any, but past the cipher: a device reads and writes what DRAM holds, as under AMD's SEV.");

} // namespace
} // namespace laegis
