#include "firmware/uvm/core/prefetcher.h"

namespace laegis::uvm {
namespace {

class NoPrefetcher : public Prefetcher {
public:
  explicit NoPrefetcher(const Config& /*config*/) {}

  PageMask choose(Count /*block_pages*/, const PageMask& resident,
                  const PageMask& faulted) const override {
    return faulted - resident;
  }
};

const Registered no_prefetcher_registered = prefetcher_seam.add<NoPrefetcher>(
    prefetcher_seam.model("none"), "Only the 4 KiB pages that fault.");

} // namespace
} // namespace laegis::uvm
