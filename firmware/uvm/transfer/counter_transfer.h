#pragma once

#include "firmware/uvm/transfer/channel_counters.h"

namespace laegis::uvm {

/// Both ends count the messages of each channel and direction, and the count is the IV. So a page
/// can be sealed only when its place in the order is known.
class CounterTransfer : public Transfer {
public:
  CounterTransfer(const Parts& parts, Bytes unit, Count pages_per_key);

  void to_gpu(VaBlock& block, const PageMask& pages, Push& push) override;
  void to_cpu(VaBlock& block, const PageMask& pages, Cause cause, Push& push) override;
  Bytes unit() const override { return path_.unit(); }

protected:
  BouncePath& path() { return path_; }

private:
  BouncePath path_;
  std::vector<ChannelCounters> counters_; // by channel
};

} // namespace laegis::uvm
