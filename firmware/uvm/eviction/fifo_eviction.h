#pragma once

#include "firmware/uvm/core/eviction.h"

#include <list>
#include <unordered_map>

namespace laegis::uvm {

class FifoEviction : public Eviction {
public:
  explicit FifoEviction(Context& /*context*/) {}

  void migrated(VaBlock& block) override;
  void released(VaBlock& block) override;
  VaBlock* victim() override { return oldest_first_.empty() ? nullptr : oldest_first_.front(); }

private:
  std::list<VaBlock*> oldest_first_;
  std::unordered_map<VaBlock*, std::list<VaBlock*>::iterator> places_;
};

} // namespace laegis::uvm
