// A small, sound plug-in.
#include "firmware/uvm/core/prefetcher.h"

namespace {

using namespace laegis;

const Model aligned = uvm::prefetcher_seam.model("aligned");
const Param<Count> pages{aligned, "driver.prefetcher.pages", "64", {"1", "512"}, "Pages a fault."};
const Param<bool> spare{every_model, "sample.spare", false, "A key for a rival to take."};

} // namespace

// rival.cpp has a class of this name too, as two plug-ins that began as one example would.
class Policy : public uvm::Prefetcher {
public:
  explicit Policy(const Config& config) : pages_(config[pages]) {}

  PageMask choose(Count size, const PageMask& resident, const PageMask& faulted) const override {
    PageMask chosen;
    faulted.for_each([&](Count page) {
      const Count first = page - page % pages_;
      chosen |= PageMask{{first, std::min(pages_, size - first)}};
    });
    return chosen - resident;
  }

private:
  Count pages_;
};

const Registered registered = uvm::prefetcher_seam.add<Policy>(aligned, "A fault's aligned run.");
