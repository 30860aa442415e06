#include "firmware/uvm/core/preencrypt.h"

namespace laegis::uvm {
namespace {

const Model history = preencrypt_seam.model("history");
const Param<Count> depth{
    history, "driver.preencrypt.depth", "2", {"0", "64"}, "Blocks sealed ahead of each fault."};

/// A program that does not fit on the GPU faults on the same blocks in the same order, pass after
/// pass. So seal the blocks that came next last time, or on a first visit the next by address.
class History : public Preencryption {
public:
  explicit History(Context& context) : depth_(context.config[depth]) {}

  void servicing(std::vector<Forecast> batch) override {
    for (const Forecast& forecast : batch) {
      if (std::ranges::count(batch_, forecast.block, &Forecast::block) == 0) {
        successors_[newest_] = forecast.block;
        newest_ = forecast.block;
      }
    }
    batch_ = std::move(batch);
  }

  std::optional<Forecast> next(Stager& stager) override {
    for (Count steps = 0; steps <= depth_; ++steps) {
      for (const Forecast& forecast : batch_) {
        const VirtAddr block = follow(forecast.block, steps);
        if (const PageMask pages = stager.candidates(block); pages.any()) {
          return Forecast{block, pages};
        }
      }
    }
    return std::nullopt;
  }

private:
  VirtAddr follow(VirtAddr block, Count steps) const {
    for (; steps > 0; --steps) {
      block = successors_.contains(block) ? successors_.at(block) : block + block_size;
    }
    return block;
  }

  Count depth_;
  std::vector<Forecast> batch_;
  std::map<VirtAddr, VirtAddr> successors_;
  VirtAddr newest_;
};

const Registered registered = preencrypt_seam.add<History>(
    history, "The blocks of the batch in hand, and then those that followed them last time.");

} // namespace
} // namespace laegis::uvm
