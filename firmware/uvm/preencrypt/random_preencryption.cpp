#include "firmware/uvm/core/preencrypt.h"

namespace laegis::uvm {
namespace {

class RandomPreencryption : public Preencryption {
public:
  explicit RandomPreencryption(Context& context) : random_(context.random("pre-encryption")) {}

  std::optional<Forecast> next(Stager& stager) override {
    for (;; deck_.pop_back()) {
      if (deck_.empty() && !deal(stager)) {
        return std::nullopt;
      }
      if (const PageMask pages = stager.candidates(deck_.back()); pages.any()) {
        return Forecast{deck_.back(), pages};
      }
    }
  }

private:
  bool deal(Stager& stager) {
    for (auto block = stager.next_block(VirtAddr{}); block;
         block = stager.next_block(*block + block_size)) {
      deck_.push_back(*block);
      std::swap(deck_.back(), deck_[random_.below(deck_.size(), draws_++)]);
    }
    return !deck_.empty();
  }

  RandomStream random_;
  Count draws_ = 0;
  std::vector<VirtAddr> deck_;
};

const Registered random_preencryption_registered = preencrypt_seam.add<RandomPreencryption>(
    preencrypt_seam.model("random"), "The blocks on the CPU, each whole, in a random order.");

} // namespace
} // namespace laegis::uvm
