#include "firmware/uvm/wrappers.h"

#include <map>

namespace laegis::uvm {
namespace {

const Model stride = prefetcher_seam.model("stride", "tree");
const Param<Count> degree{
    stride, "driver.prefetcher.degree", "3", {"0", "64"}, "Blocks fetched ahead of a fault."};

/// Watches the order in which the GPU enters an allocation's blocks. Once a step repeats, it takes
/// the whole block and those a few steps on. Until then `tree` works alone.
class Stride : public Wrapper<Prefetcher> {
public:
  Stride(std::unique_ptr<Prefetcher> tree, const Config& config)
      : Wrapper(std::move(tree)), degree_(config[degree]) {}

  void start(Machine machine) override {
    predictions_ = &machine.context.stats.counter("driver.prefetcher.predictions");
  }

  std::vector<AddressRange> on_fault(const Fault& fault) override {
    if (fault.processor != Processor::gpu || fault.block.on_gpu.any()) {
      return {};
    }
    // A step backwards wraps round, and so comes out right.
    Walk& walk = walks_.try_emplace(fault.allocation.first, Walk{fault.block.base}).first->second;
    const Bytes step = fault.block.base - std::exchange(walk.last, fault.block.base);
    if (std::exchange(walk.step, step) != step || step == 0_B) {
      return {};
    }
    ++*predictions_;
    std::vector<AddressRange> ahead{{walk.last, block_size}};
    while (ahead.size() <= degree_ &&
           walk.last + step - fault.allocation.first < fault.allocation.size) {
      ahead.push_back({walk.last += step, block_size});
    }
    return ahead;
  }

  void freed(AddressRange allocation) override { walks_.erase(allocation.first); }

private:
  struct Walk {
    VirtAddr last;
    Bytes step = block_size; // the first guess
  };

  Count degree_;
  Count* predictions_ = nullptr;
  std::map<VirtAddr, Walk> walks_;
};

const Registered registered =
    prefetcher_seam.wrap<Stride>(stride, "As tree, and whole blocks along a steady stride.");

} // namespace
} // namespace laegis::uvm
