#include "firmware/uvm/transfer/plain_transfer.h"

namespace laegis::uvm {
namespace {

const Model shared_domain = transfer_seam.model("shared-domain");
const Choice tweak{shared_domain,
                   "driver.transfer.tweak",
                   {"virtual", "physical"},
                   "The address that tweaks a line: its virtual one, or its host frame's, which is "
                   "then pinned for as long as the GPU has the block."};

/// The GPU has the CPU's key, so pages migrate as DRAM holds them. It only needs their tweaks.
class SharedDomainTransfer : public PlainTransfer {
public:
  explicit SharedDomainTransfer(const Parts& parts)
      : PlainTransfer(parts), machine_(parts.machine),
        physical_(machine_.context.config[tweak] == "physical"),
        pinned_(machine_.context.stats.counter("driver.pages_pinned")) {}

  HostAddr allocate_frames(Hal& hal, const VaBlock& block) override {
    const HostAddr frames = hal.allocate(
        page_size * block.pages, block.confidential ? Sharing::td_private : Sharing::shared);
    if (block.confidential && !physical_ && !hal.encipher_as(frames, block.pages, block.base)) {
      machine_.context.config.refuse("cpu.memory_encryption.model",
                                     "cannot tweak by virtual address; choose 'tme-va', or "
                                     "driver.transfer.tweak = 'physical'");
    }
    return frames;
  }

  void chunk_given(VaBlock& block, Push& push) override {
    push.add(cmd::SetTweak{*block.chunk, block.confidential ? tweak_of(block) : cmd::in_clear});
  }

  bool shares_domain() const override { return true; }

private:
  std::uint64_t tweak_of(VaBlock& block) {
    if (!physical_) {
      return block.base.value;
    }
    if (!block.frames) {
      block.frames = allocate_frames(machine_.hal, block);
    }
    pinned_ += block.pages;
    return block.frames->value;
  }

  Machine machine_;
  bool physical_;
  Count& pinned_;
};

const Registered shared_domain_transfer_registered = transfer_seam.add<SharedDomainTransfer>(
    shared_domain,
    "LITE's: DMA moves the ciphertext of private pages, which the GPU can decipher.");

} // namespace
} // namespace laegis::uvm
