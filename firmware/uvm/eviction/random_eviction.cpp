#include "firmware/uvm/core/eviction.h"

#include <unordered_map>

namespace laegis::uvm {
namespace {

class RandomEviction : public Eviction {
public:
  explicit RandomEviction(Context& context) : random_(context.random("eviction")) {}

  void migrated(VaBlock& block) override {
    if (places_.try_emplace(&block, blocks_.size()).second) {
      blocks_.push_back(&block);
    }
  }

  void released(VaBlock& block) override {
    if (const auto place = places_.find(&block); place != places_.end()) {
      const std::size_t index = place->second;
      blocks_[index] = blocks_.back();
      places_[blocks_[index]] = index;
      blocks_.pop_back();
      places_.erase(&block);
    }
  }

  VaBlock* victim() override {
    return blocks_.empty() ? nullptr : blocks_[random_.below(blocks_.size(), draws_++)];
  }

private:
  RandomStream random_;
  Count draws_ = 0;
  std::vector<VaBlock*> blocks_;
  std::unordered_map<VaBlock*, std::size_t> places_;
};

const Registered random_eviction_registered =
    eviction_seam.add<RandomEviction>(eviction_seam.model("random"), "Any block, by the seed.");

} // namespace
} // namespace laegis::uvm
