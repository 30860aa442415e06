#pragma once

#include "firmware/uvm/gpu/gpu_driver.h"

namespace laegis::uvm {

/// Ciphertext is of use to one GPU only, so someone must guess whose helpers are to seal a block
/// before any fault names it. This keeps each view's `is_expected`.
class HelperGuess {
public:
  HelperGuess(const Config& config, std::deque<GpuDriver>& gpus);

  /// The GPU has faulted on the block, copied from it, or is preferred. Arguments then do not
  /// count.
  void used_by(VaBlock& view);
  /// A pointer that a kernel is given claims the blocks from there to the next claim.
  void launched(unsigned gpu, std::span<const VirtAddr> arguments);
  void allocated(const std::vector<VaBlock*>& views);
  void freed(AddressRange allocation);
  /// No helper is to seal these, whatever the policy.
  static void never_expect(const std::vector<VaBlock*>& views);

private:
  void expect(VaBlock& view);

  bool is_guessing_;
  std::deque<GpuDriver>& gpus_;
  std::map<VirtAddr, unsigned> claims_;
  std::set<VirtAddr> used_;
};

} // namespace laegis::uvm
