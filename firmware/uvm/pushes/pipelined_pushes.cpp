#include "firmware/uvm/core/pushes.h"

namespace laegis::uvm {
namespace {

const Model pipelined = pushes_seam.model("pipelined");
const Param<Count> pages_per_push{
    pipelined, "driver.pushes.pages", "64", {"1", "512"}, "The pages that one push copies."};

class PipelinedPushes : public PushForming {
public:
  explicit PipelinedPushes(Context& context) : most_(context.config[pages_per_push]) {}

  std::vector<PageMask> split(const VaBlock& /*block*/, const PageMask& pages) override {
    std::vector<PageMask> parts;
    Count taken = 0;
    pages.for_each([&](Count page) {
      if (taken++ % most_ == 0) {
        parts.emplace_back();
      }
      parts.back().set(page);
    });
    parts.resize(parts.empty() ? 0 : parts.size() - 1); // the last goes with the mapping
    return parts;
  }

private:
  Count most_;
};

const Registered pipelined_pushes_registered = pushes_seam.add<PipelinedPushes>(
    pipelined, "Several, so that the link works while the CPU seals. Each pays for a doorbell.");

} // namespace
} // namespace laegis::uvm
