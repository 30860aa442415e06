#include "firmware/uvm/core/prefetcher.h"

namespace laegis::uvm {
namespace {

class BigPagePrefetcher : public Prefetcher {
public:
  explicit BigPagePrefetcher(const Config& /*config*/) {}

  PageMask choose(Count block_pages, const PageMask& resident,
                  const PageMask& faulted) const override {
    PageMask chosen;
    faulted.for_each([&](Count page) {
      const Count first = page - page % pages_per_big_page;
      chosen |= PageMask{{first, std::min(pages_per_big_page, block_pages - first)}};
    });
    return chosen - resident;
  }
};

const Registered big_page_prefetcher_registered = prefetcher_seam.add<BigPagePrefetcher>(
    prefetcher_seam.model("64kib"), "The 64 KiB page round each fault.");

} // namespace
} // namespace laegis::uvm
