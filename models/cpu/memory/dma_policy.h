#pragma once

#include "models/base/config/seam.h"
#include "models/tlm/sockets.h"

namespace laegis {

/// The IOMMU's decision on a device's access to pages that are private to the TD.
class DmaPolicy {
public:
  virtual ~DmaPolicy() = default;

  virtual bool admits(const Transaction& transaction) const = 0;
  /// Whether what is admitted moves the stored ciphertext. If not, it goes through memory
  /// encryption under the TD's key.
  virtual bool passes_ciphertext() const { return false; }
};

template <>
class Wrapper<DmaPolicy> : public WrapperBase<DmaPolicy> {
public:
  using WrapperBase::WrapperBase;

  bool admits(const Transaction& transaction) const override { return base().admits(transaction); }
  bool passes_ciphertext() const override { return base().passes_ciphertext(); }
};

inline const Seam<DmaPolicy, const Config&> dma_policy_seam{
    every_model, "cpu.dma_policy", "shared-only", "Which DMA may reach the TD's private pages."};

} // namespace laegis
