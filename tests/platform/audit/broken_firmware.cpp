// Firmware with mistakes that a driver's writer might make. Each model's first choice is to make
// none, which shows that it is the mistake that gets caught.
#include "firmware/uvm/core/fault_queue.h"
#include "firmware/uvm/service/migrator.h"
#include "firmware/uvm/transfer/counter_transfer.h"
#include "models/abi/push.h"
#include "models/base/util/errors.h"

namespace laegis::uvm {
namespace {

const Model careless_model = transfer_seam.model("test-careless-iv-bank");
const Choice iv_bug{
    careless_model,
    "driver.transfer.bug",
    {"none", "skips-advance", "keeps-advance-to-itself", "resets-rv", "entry-travels"},
    "The mistake."};

/// The IV Bank protocol, without staging or key rotation.
class CarelessIvBank : public Transfer {
public:
  explicit CarelessIvBank(const Parts& parts)
      : bug_(parts.machine.context.config[iv_bug]), path_(parts, page_size),
        seed_(derive_key(parts.machine.hal.session_secret(), {Purpose::bank_seed, Direction::h2d})
                  .key),
        headroom_(parts.machine.hal.read(reg::iv_headroom)) {}

  void to_gpu(VaBlock& block, const PageMask& pages, Push& push) override {
    static std::map<BlockId, CarelessIvBank*> holders; // of all the GPUs
    if (CarelessIvBank* last = std::exchange(holders[block.id], this);
        bug_ == "entry-travels" && last != nullptr && last != this) {
      last->lines_.erase(block.id);
    }
    path_.to_gpu(block, pages, reserve_nonces(block.id, Direction::h2d, pages, push), push);
  }

  void to_cpu(VaBlock& block, const PageMask& pages, Cause /*cause*/, Push& push) override {
    path_.to_cpu(block, pages, reserve_nonces(block.id, Direction::d2h, pages, push), push);
  }

  void host_copy_changed(VaBlock& block, const PageMask& /*pages*/) override {
    const bool freed = (block.on_cpu | block.on_gpu).none();
    if (freed && bug_ == "resets-rv") {
      lines_.erase(block.id);
    }
  }

private:
  struct Line {
    IvEntry entry;
    std::map<Direction, PageMask> sealed{};
  };

  KeyAndNonces reserve_nonces(BlockId id, Direction direction, const PageMask& pages, Push& push) {
    Line& line = lines_.try_emplace(id, Line{IvEntry::first(seed_, id, headroom_)}).first->second;
    if ((line.sealed[direction] & pages).any() && bug_ != "skips-advance") {
      line.entry.advance();
      line.sealed.clear();
      if (bug_ != "keeps-advance-to-itself") {
        push.add(cmd::AdvanceIv{index_of(id)});
      }
    }
    line.sealed[direction] |= pages;
    return {{Purpose::bank_page, direction}, id, [entry = line.entry](Count page) {
              return entry.nonce(page);
            }};
  }

  std::string bug_;
  BouncePath path_;
  Key seed_;
  Count headroom_;
  std::map<BlockId, Line> lines_;
};

const Model leaky_model = transfer_seam.model("test-leaky");
const Choice leak{leaky_model,
                  "driver.transfer.bug",
                  {"none", "copies-page", "copies-through-buffer", "gpu-copies-in-clear"},
                  "The mistake."};

/// Seals as the baseline does, and also uses a page of shared memory.
class LeakyTransfer : public CounterTransfer {
public:
  explicit LeakyTransfer(const Parts& parts)
      : CounterTransfer(parts, page_size, page_counter_limit), hal_(parts.machine.hal),
        bug_(parts.machine.context.config[leak]),
        bounce_(hal_.allocate(page_size, Sharing::shared)),
        scratch_(hal_.allocate(page_size, Sharing::td_private)) {}

  void to_gpu(VaBlock& block, const PageMask& pages, Push& push) override {
    const HostAddr plaintext = block.frames->page(pages.first_run().first);
    if (bug_ == "copies-page") {
      hal_.copy(bounce_, plaintext, page_size);
    } else if (bug_ == "copies-through-buffer") {
      hal_.read(plaintext, buffer_);
      hal_.write(bounce_, buffer_);
    } else {
      do_what_only_looks_like_a_leak(plaintext);
    }
    CounterTransfer::to_gpu(block, pages, push);
  }

  void to_cpu(VaBlock& block, const PageMask& pages, Cause cause, Push& push) override {
    if (bug_ == "gpu-copies-in-clear") {
      push.add(cmd::CopyToHost{page_copy(block, {pages.first_run().first, 1}, bounce_)});
    }
    CounterTransfer::to_cpu(block, pages, cause, push);
  }

private:
  void do_what_only_looks_like_a_leak(HostAddr plaintext) {
    hal_.read(plaintext, buffer_);
    hal_.write(scratch_, buffer_);
    hal_.zero_pages(scratch_, 1);
    hal_.copy(bounce_, scratch_, page_size);
    hal_.zero_pages(bounce_, 1);
    hal_.write(bounce_, zero_page);
  }

  Hal& hal_;
  std::string bug_;
  HostAddr bounce_;
  HostAddr scratch_;
  PageBuffer buffer_{};
};

class PinEverything : public Eviction {
public:
  explicit PinEverything(Context& /*context*/) {}

  void migrated(VaBlock& /*block*/) override {}
  void released(VaBlock& /*block*/) override {}
  VaBlock* victim() override { return nullptr; }
};

const Model small_model = driver_seam.model("test-small");
const Choice loop_bug{small_model,
                      "driver.bug",
                      {"none", "forgets-replay", "loses-interrupt", "replays-without-mapping",
                       "evicts-without-end", "polls-for-ever", "ignores-cpu-faults",
                       "shrugs-off-bad-faults", "shrugs-off-bad-pages"},
                      "The mistake."};

/// A fault loop that migrates whole blocks, made of the real driver's parts.
class SmallDriver : public Driver {
public:
  explicit SmallDriver(Machine machine)
      : bug_(machine.context.config[loop_bug]), machine_{machine.hal, defaults_} {
    machine.hal.spawn("fault-service", [this] {
      for (;;) {
        service();
      }
    });
  }

  VirtAddr allocate(Bytes size) override {
    lock_.lock();
    const VirtAddr base = space_.allocate(size);
    migrator_.add(space_.blocks_of(base));
    lock_.unlock();
    return base;
  }

  void free(VirtAddr /*base*/) override {}

  void cpu_fault(VirtAddr address, AccessType /*access*/) override {
    if (bug_ != "ignores-cpu-faults") {
      lock_.lock();
      VaBlock& block = *space_.find(address);
      shrug_off_errors_if("shrugs-off-bad-pages",
                          [&] { migrator_.to_cpu(block, block.all(), block.all()); });
      lock_.unlock();
    }
  }

  void launch(Count kernel) override {
    Push push{channels_.compute_channel()};
    push.add(cmd::Launch{kernel});
    channels_.submit(std::move(push));
  }

  void synchronize() override { channels_.drain(channels_.compute_channel()); }

private:
  void service() {
    Hal& hal = machine_.hal;
    faults_.wait_for_faults();
    if (bug_ == "loses-interrupt") {
      hal.wait_for_interrupt(fault_vector, hal.interrupts(fault_vector), WaitMode::sleep,
                             "a fault interrupt");
    }
    while (bug_ == "polls-for-ever") {
      hal.sleep(100us);
    }
    lock_.lock();
    shrug_off_errors_if("shrugs-off-bad-faults", [&] {
      for (const FaultEntry& fault : faults_.fetch(1)) {
        bring_in(*space_.find(fault.page));
      }
    });
    faults_.flush(true);
    if (bug_ != "forgets-replay") {
      Push push{0};
      channels_.order_after_copies(push);
      push.add(cmd::Replay{});
      channels_.submit(std::move(push));
    }
    channels_.drain_copies();
    lock_.unlock();
  }

  void shrug_off_errors_if(std::string_view bug, const std::function<void()>& action) const {
    try {
      action();
    } catch (const RunError&) {
      if (bug_ != bug) {
        throw;
      }
    }
  }

  void bring_in(VaBlock& block) {
    const PageMask page = PageMask::single(0);
    while (bug_ == "evicts-without-end") {
      migrator_.to_gpu(block, page, page);
      migrator_.to_cpu(block, page, page, Transfer::Cause::eviction);
    }
    if (bug_ != "replays-without-mapping") {
      migrator_.to_gpu(block, block.all(), block.all());
    }
  }

  std::string bug_;
  Context defaults_{Config{}}; // the parts' parameters exist only beside the real driver
  Machine machine_;
  Lock lock_{machine_.hal};
  VaSpace space_;
  ControlCipher cipher_{machine_};
  Channels channels_{machine_.hal, cipher_, push::ring_slots};
  CounterTransfer transfer_{{machine_, space_, cipher_, channels_}, page_size, page_counter_limit};
  WorkLaunch launch_{machine_, channels_, cipher_.confidential()};
  Coherence coherence_{lock_};
  Migrator migrator_{machine_, space_, channels_, launch_, transfer_, coherence_};
  FaultQueue faults_{machine_.hal, cipher_};
};

[[maybe_unused]] const std::array registered{
    transfer_seam.add<CarelessIvBank>(careless_model, "Mishandles IVs."),
    transfer_seam.add<LeakyTransfer>(leaky_model, "Lets plaintext out."),
    eviction_seam.add<PinEverything>(eviction_seam.model("test-pinned"), "Lets no block go."),
    driver_seam.add<SmallDriver>(small_model, "Stops making progress.")};

} // namespace
} // namespace laegis::uvm
