#include "firmware/uvm/wrappers.h"
#include "models/gpu/command/extension.h"

namespace laegis::uvm {
namespace {

// What the hardware and the driver agree on.
struct Scrub {
  GpuAddr gpu;
  static constexpr std::uint32_t opcode = 1;
  static constexpr cmd::Info info{"SCRUB", "gpu", "Starts to clear a 2 MiB chunk."};
};
constexpr Register scrub_busy{"SCRUB_BUSY", reg::extension_base, Register::Access::read,
                              "1 while a chunk is being cleared."};
constexpr InterruptLine scrub_done{"scrub_done", InterruptLine::first_vector,
                                   "A chunk has been cleared."};

/// Clears chunks one after another, while their channels go on.
class Scrubber : public GpuExtension {
public:
  Scrubber(const sc_core::sc_module_name& name, Context& context)
      : GpuExtension(name, context), scrubs_(context.stats.counter("gpu.scrubs")) {
    add_register(scrub_busy, [this] { return global_time() < busy_until_ ? 1U : 0U; });
    add_interrupt(scrub_done);
    add_command<Scrub>([this](const Scrub& command, Time at) {
      const Time start = std::max(at, busy_until_);
      for (Count page = 0; page < pages_per_block; ++page) {
        busy_until_ = std::max(busy_until_, memory.write(command.gpu.page(page).value, zero_page,
                                                         start, {.content = Content::zeros}));
      }
      interrupt(scrub_done, busy_until_);
      ++scrubs_;
      return at;
    });
  }

private:
  Count& scrubs_;
  Time busy_until_{};
};

/// Leaves no plaintext in a chunk that it evicts, and uses no chunk while one is being cleared.
class ScrubbingTransfer : public Wrapper<Transfer> {
public:
  ScrubbingTransfer(std::unique_ptr<Transfer> stock, const Parts& parts)
      : Wrapper(std::move(stock)), hal_(parts.machine.hal) {}

  void to_cpu(VaBlock& block, const PageMask& pages, Cause cause, Push& push) override {
    Wrapper::to_cpu(block, pages, cause, push);
    if (block.residence == MemoryKind::managed && block.on_gpu.none()) {
      push.add(Scrub{*block.chunk});
    }
  }

  void chunk_given(VaBlock& block, Push& push) override {
    for (Count seen = hal_.interrupts(scrub_done.vector); hal_.read(scrub_busy) != 0; ++seen) {
      hal_.wait_for_interrupt(scrub_done.vector, seen, WaitMode::spin, "the scrubber");
    }
    Wrapper::chunk_given(block, push);
  }

private:
  Hal& hal_;
};

const Registered hardware = gpu_extension_seam.add<Scrubber>(gpu_extension_seam.model("scrubber"),
                                                             "Clears chunks in the background.");
const Registered firmware = transfer_seam.wrap<ScrubbingTransfer>(
    transfer_seam.model("scrubbing", "counter-iv"), "As counter-iv, but it scrubs what it evicts.");

} // namespace
} // namespace laegis::uvm
