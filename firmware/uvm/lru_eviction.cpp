#include "firmware/uvm/eviction.h"

#include <list>
#include <unordered_map>

namespace laegis::uvm {
namespace {

class LruEviction : public Eviction {
public:
  explicit LruEviction(Context& /*context*/) {}

  void migrated(VaBlock& block) override {
    released(block);
    places_[&block] = oldest_first_.insert(oldest_first_.end(), &block);
  }

  void released(VaBlock& block) override {
    if (const auto place = places_.extract(&block)) {
      oldest_first_.erase(place.mapped());
    }
  }

  VaBlock* victim() override { return oldest_first_.empty() ? nullptr : oldest_first_.front(); }

private:
  std::list<VaBlock*> oldest_first_;
  std::unordered_map<VaBlock*, std::list<VaBlock*>::iterator> places_;
};

const Registered registered = eviction_seam.add<LruEviction>(
    eviction_seam.model("lru"), "The block that was least recently migrated to.");

} // namespace
} // namespace laegis::uvm
