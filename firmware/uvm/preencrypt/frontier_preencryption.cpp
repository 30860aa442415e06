#include "firmware/uvm/preencrypt/fault_buffer_preencryption.h"

namespace laegis::uvm {
namespace {

const Model frontier = preencrypt_seam.model("frontier");
const Param<Count> reach{frontier,
                         "driver.preencrypt.reach",
                         "1",
                         {"0", "1024"},
                         "How many blocks past a frontier are sealed."};
const Param<Count> frontiers{
    frontier,
    "driver.preencrypt.frontiers",
    "16",
    {"1", "1024"},
    "How many of the blocks last faulted on or launched with are followed."};

/// Seals in the order of need: the batch in hand, the faults left over, and then onward from
/// wherever the GPU is working or a launch says that it will.
class FrontierPreencryption : public FaultBufferPreencryption {
public:
  explicit FrontierPreencryption(Context& context)
      : FaultBufferPreencryption(context), reach_(context.config[reach]),
        limit_(context.config[frontiers]) {}

  void launched(std::span<const VirtAddr> arguments) override {
    for (const VirtAddr argument : arguments) {
      follow(argument.align_down(block_size));
    }
  }

  void servicing(std::vector<Forecast> batch) override {
    for (const Forecast& forecast : batch) {
      follow(forecast.block);
    }
    expect(std::move(batch));
  }

  std::optional<Forecast> next(Stager& stager) override {
    std::optional<Forecast> best = next_expected(stager);
    for (Count ahead = 0; !best && ahead <= reach_; ++ahead) {
      // Taking the block with the most left to seal keeps the frontiers abreast.
      Count most = 0;
      for (const VirtAddr front : fronts_) {
        const VirtAddr block = front + block_size * ahead;
        if (const PageMask pages = stager.candidates(block); pages.count() > most) {
          most = pages.count();
          best = {block, pages};
        }
      }
    }
    return best;
  }

private:
  void follow(VirtAddr block) {
    std::erase(fronts_, block);
    if (fronts_.size() == limit_) {
      fronts_.erase(fronts_.begin());
    }
    fronts_.push_back(block);
  }

  Count reach_;
  Count limit_;
  std::vector<VirtAddr> fronts_; // oldest first
};

const Registered frontier_preencryption_registered = preencrypt_seam.add<FrontierPreencryption>(
    frontier, "The batch in hand, the fault buffer, and then a little way past the latest faults "
              "and the launch's arguments.");

} // namespace
} // namespace laegis::uvm
