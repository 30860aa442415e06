// A model for each seam of the runtime and the driver, as release 0.1.0 spelled them.
#include "firmware/runtime/allocator.h"
#include "firmware/runtime/driver.h"
#include "firmware/runtime/workload.h"
#include "firmware/streams/copier.h"
#include "firmware/transfer/preencrypt.h"
#include "firmware/transfer/transfer.h"
#include "firmware/uvm/eviction.h"
#include "firmware/uvm/prefetcher.h"
#include "used.h"

namespace {

using namespace laegis;
using namespace laegis::uvm;

const Model old_workload = workload_seam.model("old");
const Param<Count> words{old_workload, "workload.words", "4096", {"1", "65536"}, "How many."};

class OldWorkload : public Workload {
public:
  explicit OldWorkload(const Config& config) : words_(config[words]) {}

  void run(Runtime& runtime, Verifier& verifier) override {
    used("workload");
    const Array<Count> array = runtime.allocate<Count>(words_, Use{Flow::input});
    const auto square = [](Count i) { return i * i; };
    runtime.measure_on_host([&] { runtime.fill(array, square); });
    verifier.check("squares", array, square);
  }

private:
  Count words_;
};

class OldAllocator : public Allocator {
public:
  explicit OldAllocator(const Config& /*config*/) {}

  Layout lay_out(Bytes element, const Use& /*use*/) const override {
    used("runtime.allocator");
    return {element};
  }
};

/// For the host alone, and for one block. It seals a message for each fault, to use the cipher.
class OldDriver : public Driver {
public:
  explicit OldDriver(Machine machine)
      : machine_(machine), key_(machine.hal.session_secret(), {Purpose::command, Direction::h2d}) {}

  VirtAddr allocate(Bytes /*size*/) override { return {(1024_GiB).value}; }
  void free(VirtAddr /*base*/) override {}
  void launch(Count /*kernel*/) override {}
  void synchronize() override {}

  void cpu_fault(VirtAddr address, AccessType /*access*/) override {
    used("driver");
    Hal& hal = machine_.hal;
    const HostAddr frames = hal.allocate(block_size, Sharing::td_private);
    const PageMask all{{0, pages_per_block}};
    hal.zero_pages(frames, pages_per_block);
    hal.map_user(address.align_down(block_size), {frames, all, all});

    const Doing doing{machine_, Activity::cpu_crypto};
    ControlMessage message{.key = key_.id,
                           .nonce = key_.nonce(1),
                           .aad = {},
                           .bytes = writable_bytes_of(address),
                           .billing = Billing::per_message};
    hal.seal(message);
  }

private:
  Machine machine_;
  SessionKey key_;
};

class OldPrefetcher : public Prefetcher {
public:
  explicit OldPrefetcher(const Config& /*config*/) {}

  PageMask choose(Count pages, const PageMask& resident,
                  const PageMask& /*faulted*/) const override {
    used("driver.prefetcher");
    return PageMask{{0, pages}} - resident;
  }
};

class OldEviction : public Eviction {
public:
  explicit OldEviction(Context& /*context*/) {}

  void migrated(VaBlock& block) override {
    if (block.residence == Residence::managed) {
      released(block);
      blocks_.push_back(&block);
    }
  }
  void released(VaBlock& block) override { std::erase(blocks_, &block); }
  VaBlock* victim() override {
    used("driver.eviction");
    return blocks_.front();
  }

private:
  std::vector<VaBlock*> blocks_;
};

class OldPreencryption : public Preencryption {
public:
  explicit OldPreencryption(Context& /*context*/) {}

  std::optional<Forecast> next(Stager& stager) override {
    used("driver.preencrypt");
    const std::optional<VirtAddr> block = stager.next_block(VirtAddr{});
    return block ? std::optional{Forecast{*block, stager.candidates(*block)}} : std::nullopt;
  }
};

class OldTransfer : public Transfer {
public:
  explicit OldTransfer(const Parts& /*parts*/) {}

  void to_gpu(VaBlock& block, const PageMask& pages, Push& push) override {
    used("driver.transfer");
    for (const PageRun run : pages.runs()) {
      push.add(cmd::CopyToGpu{page_copy(block, run, block.frames->page(run.first))});
    }
  }
  void to_cpu(VaBlock& block, const PageMask& pages, Cause /*cause*/, Push& push) override {
    for (const PageRun run : pages.runs()) {
      push.add(cmd::CopyToHost{page_copy(block, run, block.frames->page(run.first))});
    }
  }
};

class OldCopier : public Copier {
public:
  explicit OldCopier(const Parts& parts) : channels_(parts.channels) {}

  bool is_asynchronous(const CopyJob& /*job*/) const override { return false; }
  Fence copy(const CopyJob& job) override {
    used("runtime.copy");
    Fence last = job.after;
    for (const Piece& piece : job.pieces) {
      Push push = channels_.push_after(channels_.user_channel(job.direction), last);
      const cmd::Copy copy{piece.host(), piece.gpu, piece.address, piece.size};
      push.add(job.direction == Direction::h2d ? cmd::Command{cmd::CopyToGpu{copy}}
                                               : cmd::CopyToHost{copy});
      last = channels_.submit(std::move(push));
    }
    channels_.wait(last);
    return last;
  }

private:
  Channels& channels_;
};

[[maybe_unused]] const std::array registered{
    workload_seam.add<OldWorkload>(old_workload, "Writes squares."),
    allocator_seam.add<OldAllocator>(allocator_seam.model("old"), "Packed."),
    driver_seam.add<OldDriver>(driver_seam.model("old"), "For the host alone."),
    prefetcher_seam.add<OldPrefetcher>(prefetcher_seam.model("old"), "The whole block."),
    eviction_seam.add<OldEviction>(eviction_seam.model("old"), "The least recently migrated."),
    preencrypt_seam.add<OldPreencryption>(preencrypt_seam.model("old"), "The lowest block."),
    transfer_seam.add<OldTransfer>(transfer_seam.model("old"), "In clear."),
    copier_seam.add<OldCopier>(copier_seam.model("old"), "In clear, a piece at a time.")};

} // namespace
