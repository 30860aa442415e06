#include "firmware/uvm/core/preencrypt.h"

namespace laegis::uvm {
namespace {

class RandomPreencryption : public Preencryption {
public:
  explicit RandomPreencryption(Context& context) : random_(context.random("pre-encryption")) {}

  std::optional<Forecast> next(Stager& stager) override {
    for (;; shuffled_.pop_back()) {
      if (shuffled_.empty() && !reshuffle(stager)) {
        return std::nullopt;
      }
      if (const PageMask pages = stager.candidates(shuffled_.back()); pages.any()) {
        return Forecast{shuffled_.back(), pages};
      }
    }
  }

private:
  bool reshuffle(Stager& stager) {
    for (auto block = stager.next_block(VirtAddr{}); block;
         block = stager.next_block(*block + block_size)) {
      shuffled_.push_back(*block);
      std::swap(shuffled_.back(), shuffled_[random_.below(shuffled_.size(), draws_++)]);
    }
    return !shuffled_.empty();
  }

  RandomStream random_;
  Count draws_ = 0;
  std::vector<VirtAddr> shuffled_;
};

const Registered random_preencryption_registered = preencrypt_seam.add<RandomPreencryption>(
    preencrypt_seam.model("random"), "The blocks on the CPU, each whole, in a random order.");

} // namespace
} // namespace laegis::uvm
