#include "firmware/uvm/eviction/fifo_eviction.h"

namespace laegis::uvm {
namespace {

const Registered fifo_eviction_registered = eviction_seam.add<FifoEviction>(
    eviction_seam.model("fifo"), "The block that has had its chunk the longest.");

} // namespace

void FifoEviction::migrated(VaBlock& block) {
  if (!places_.contains(&block)) {
    places_[&block] = oldest_first_.insert(oldest_first_.end(), &block);
  }
}

void FifoEviction::released(VaBlock& block) {
  if (const auto place = places_.extract(&block)) {
    oldest_first_.erase(place.mapped());
  }
}

} // namespace laegis::uvm
