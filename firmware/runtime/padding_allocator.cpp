#include "firmware/runtime/allocator.h"

namespace laegis {
namespace {

const Model padding = allocator_seam.model("padding");
const Param<bool> selective{padding, "runtime.allocator.selective", true,
                            "Whether arrays that kernels only read are spared."};
const Choice encrypt{padding,
                     "runtime.allocator.encrypt",
                     {"all", "input", "output"},
                     "The arrays that are confidential. The others are not padded, and a transfer "
                     "may leave them in clear."};

constexpr Bytes cipher_block = 16_B;

/// Two threads that write one cipher block would each re-encipher a stale copy of the other's part.
class PaddingAllocator : public Allocator {
public:
  explicit PaddingAllocator(const Config& config)
      : selective_(config[selective]), inputs_(config[encrypt] != "output"),
        outputs_(config[encrypt] != "input") {}

  Layout lay_out(Bytes element, const ArrayUsage& use) const override {
    const bool written = use.flow != Flow::input;
    const bool confidential = (inputs_ && use.flow != Flow::output) || (outputs_ && written);
    const bool padded =
        confidential && use.pattern == Pattern::irregular && (written || !selective_);
    return {padded ? round_up(element, cipher_block) : element, confidential};
  }

private:
  bool selective_;
  bool inputs_;
  bool outputs_;
};

const Registered padding_allocator_registered = allocator_seam.add<PaddingAllocator>(
    padding, "LITE's: each element of an irregular array gets a 16-byte cipher block to itself.");

} // namespace
} // namespace laegis
