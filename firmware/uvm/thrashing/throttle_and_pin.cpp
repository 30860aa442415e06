#include "firmware/uvm/core/thrashing.h"

namespace laegis::uvm {
namespace {

// The defaults are those published in NVIDIA's uvm_perf_thrashing.c.
const Model throttle = thrashing_seam.model("throttle");
const Param<Count> thrashing_events{
    throttle,
    "driver.thrashing.events",
    "3",
    {"1", "1000"},
    "A page thrashes once it has changed sides this often in a row."};
const Param<Time> lapse{throttle,
                        "driver.thrashing.lapse",
                        "500us",
                        {"0ns", "1s"},
                        "The longest pause between two changes that are in a row."};
const Param<Time> nap{throttle,
                      "driver.thrashing.nap",
                      "500us",
                      {"0ns", "10ms"},
                      "How long a processor waits for a page that thrashes."};
const Param<Count> pin_after{
    throttle,
    "driver.thrashing.pin_after",
    "10",
    {"0", "1000"},
    "After so many naps the page is mapped remotely, if the transfer allows that."};

class ThrottleAndPin : public ThrashingControl {
public:
  explicit ThrottleAndPin(const Parts& parts)
      : may_pin_(parts.may_map_remotely), events_(parts.context.config[thrashing_events]),
        lapse_(parts.context.config[lapse]), nap_(parts.context.config[nap]),
        pin_after_(parts.context.config[pin_after]) {}

  Verdict on_fault(const VaBlock& block, Processor processor, const PageMask& pages,
                   Time now) override {
    const auto found = blocks_.find(block.base);
    Verdict verdict;
    for (Count index = 0; found != blocks_.end() && index < block.pages; ++index) {
      Page& page = found->second[index];
      if (page.events < events_ || now - page.active > lapse_) {
        continue;
      }
      verdict.thrashing.set(index);
      if (may_pin_ && processor == Processor::gpu && page.naps >= pin_after_) {
        verdict.pinned.set(index);
      } else if (pages.test(index)) {
        verdict.wait_until = std::max(verdict.wait_until, end_of_nap(page, now));
      }
    }
    return verdict;
  }

  void taken(const VaBlock& block, const PageMask& pages, Time now) override {
    std::array<Page, pages_per_block>& states = blocks_[block.base];
    pages.for_each([&](Count index) {
      const Page before = now - states[index].active <= lapse_ ? states[index] : Page{};
      states[index] = {now, before.events + 1, before.naps};
    });
  }

  void freed(const VaBlock& block) override { blocks_.erase(block.base); }

private:
  struct Page {
    Time active{}; // when it last moved, or when the nap for it ends
    Count events = 0;
    Count naps = 0;
    bool has_napped = false; // since it last moved
  };

  Time end_of_nap(Page& page, Time now) const {
    if (!std::exchange(page.has_napped, true)) {
      page.active = now + nap_;
      ++page.naps;
    }
    return page.active;
  }

  bool may_pin_;
  Count events_;
  Time lapse_;
  Time nap_;
  Count pin_after_;
  std::map<VirtAddr, std::array<Page, pages_per_block>> blocks_;
};

const Registered throttle_and_pin_registered = thrashing_seam.add<ThrottleAndPin>(
    throttle,
    "After NVIDIA's: the faulting side waits, and in the end the page is mapped remotely. "
    "Such a mapping does not expire.");

} // namespace
} // namespace laegis::uvm
