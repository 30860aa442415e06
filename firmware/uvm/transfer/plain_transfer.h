#pragma once

#include "firmware/uvm/core/transfer.h"

namespace laegis::uvm {

/// DMA straight to and from the application's pages.
class PlainTransfer : public Transfer {
public:
  explicit PlainTransfer(const Parts& /*parts*/) {}

  void to_gpu(VaBlock& block, const PageMask& pages, Push& push) override;
  void to_cpu(VaBlock& block, const PageMask& pages, Cause cause, Push& push) override;
  bool allows_remote_mapping() const override { return !shares_domain(); }
};

} // namespace laegis::uvm
