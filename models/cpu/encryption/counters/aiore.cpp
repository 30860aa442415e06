#include "models/cpu/cpu_parameters.h"
#include "models/cpu/encryption/counters/counter_memory.h"
#include "models/cpu/encryption/counters/hotness_tracker.h"
#include "models/cpu/encryption/counters/irebb.h"

#include <mutex>

namespace laegis::counters {
namespace {

const Parameters aiore_parameters{aiore, {"3-bit", "7-bit", "monolithic"}};
const Param<bool> adaptive{
    aiore, "cpu.memory_encryption.adaptive", true,
    "Whether the tracker keeps hot pages under counters and cold ones under XTS. If not, all are "
    "under counters."};
const Param<bool> incremental{
    aiore, "cpu.memory_encryption.incremental", true,
    "Whether a page is re-encrypted line by line, as the cache lets its lines go."};
const Param<bool> offloaded{aiore, "cpu.memory_encryption.offloaded", true,
                            "Whether the memory module finishes a re-encryption, or the host."};
const Param<bool> lasting_major{
    aiore, "cpu.memory_encryption.lasting_major", true,
    "Whether a frame's major counter survives XTS. Without it, as in the paper, pads are reused."};
const Param<Count> irebc_entries{aiore,
                                 "cpu.memory_encryption.irebc_entries",
                                 "128",
                                 {"1", "4096"},
                                 "Pages whose state and bitmap the host caches."};
const Param<Count> irebb_entries{aiore,
                                 "cpu.memory_encryption.irebb_entries",
                                 "32",
                                 {"1", "4096"},
                                 "Pages that may wait for the module to finish them."};
const Param<Cycles> bitmap_latency{aiore,
                                   "cpu.memory_encryption.bitmap_latency",
                                   "30cycles",
                                   {"0cycles", "100000cycles"},
                                   "An access to the IREBC or to the IREBB."};

constexpr Bytes irebt_entry = 16_B;
/// An entry with its line of counters.
constexpr Bytes offload_request = irebt_entry + line_size;

class Aiore : public CounterMemory {
public:
  Aiore(const sc_core::sc_module_name& name, Context& context, Bytes memory_size)
      : CounterMemory(name, context, memory_size, aiore_parameters,
                      context.config[adaptive] ? Mode::xts : Mode::ctr),
        adaptive_(context.config[adaptive]), incremental_(context.config[incremental]),
        offloaded_(context.config[offloaded]), lasting_major_(context.config[lasting_major]),
        bitmap_latency_(context.config[bitmap_latency] / context.config[cpu_clock]),
        tracker_(context), irebc_({.sets = 1, .ways = context.config[irebc_entries]}),
        irebt_(metadata().reserve(irebt_entry * divide_up(memory_size, page_size))),
        mailbox_(metadata().reserve(offload_request)),
        irebb_(context.config[irebb_entries], std::bind_front(&Aiore::rewrite_in_module, this)),
        turned_hot_(context.stats.counter("cpu.memory_encryption.pages_to_ctr")),
        turned_cold_(context.stats.counter("cpu.memory_encryption.pages_to_xts")),
        deferred_(context.stats.counter("cpu.memory_encryption.changes_put_off")),
        refused_(context.stats.counter("cpu.memory_encryption.offloads_refused")),
        irebc_misses_(context.stats.counter("cpu.memory_encryption.irebc_misses")),
        by_eviction_(context.stats.counter("cpu.memory_encryption.lines_by_eviction")),
        by_module_(context.stats.counter("cpu.memory_encryption.lines_by_module")) {
    start_thread("module", [this] { run_module(); });
  }

private:
  struct Bitmap {
    LineFill fill{};
    bool dirty = false;
  };

  static Count number_of(HostAddr page) { return Bytes{page.value} / page_size; }

  void before_access(HostAddr page, Time at) override {
    irebb_.work_until(at);
    if (const std::optional<Time> done = irebb_.finish_if_begun(page, at)) {
      FrameState& frame = frame_at(page);
      frame.blocked_from = at;
      frame.blocked_until = std::max(frame.blocked_until, *done); // the host may be at work too
    }
  }

  void on_access(const LineRun& run, bool write, Time at) override {
    if (!adaptive_) {
      return;
    }
    tracker_.adapt(counter_cache().hits(), counter_cache().misses());
    const auto [is_hot, cold] = tracker_.count(run.page, run.count);
    if (cold && frame_at(*cold).is_private && change_mode({*cold}, Mode::xts, at)) {
      ++turned_cold_;
    }
    if (is_hot && change_mode({run.page, write ? run.mask() : 0}, Mode::ctr, at)) {
      ++turned_hot_;
    }
  }

  // Nothing needs a change of mode, so nobody waits for one. A later verdict may bring it about.
  bool change_mode(const ReencryptionJob& job, Mode to, Time at) {
    const FrameState& frame = frame_at(job.page);
    if (frame.mode == to) {
      return false;
    }
    if ((frame.pending & ~job.overwritten) != 0 || irebb_.is_full()) {
      ++deferred_;
      return false;
    }
    reencrypt(job, to, at);
    return true;
  }

  // A miss learns from its page-table entry that a page is settled. A write-back has none.
  Time look_up(HostAddr page, bool write, Time at) override {
    const bool unsettled = frame_at(page).pending != 0;
    if (write ? !adaptive_ && !incremental_ : !unsettled) {
      return at;
    }
    return use_bitmap(page, write && unsettled, at);
  }

  void on_reencryption_start(const ReencryptionJob& job, Time at) override {
    FrameState& frame = frame_at(job.page);
    irebb_.cancel(job.page);
    if (!lasting_major_ && frame.old_mode == Mode::xts) {
      frame.major = 0;
    }
    if (adaptive_ || incremental_) {
      use_bitmap(job.page, true, at);
    }
    if (!incremental_ && !offload(job, at)) {
      finish(job, at);
    }
  }

  Time evicted(const CleanEviction& line, Time at) override {
    const std::scoped_lock alone{busy()};
    const LineRun run = LineRun::covering(line.address, line_size);
    irebb_.work_until(at);
    if (!incremental_ || !frame_at(run.page).is_pending(run.first) ||
        irebc_.find(number_of(run.page)) == nullptr || irebb_.holds(run.page)) {
      return at;
    }
    ++by_eviction_;
    PageBuffer buffer;
    std::ranges::copy(line.plaintext, run.in(buffer).begin());
    return store(
        run, buffer,
        {.requester = Requester::trust_domain, .content = line.content, .key_id = line.key_id}, at);
  }

  /// The IREBC, and behind it the table in memory.
  Time use_bitmap(HostAddr page, bool change, Time at) {
    const auto [bitmap, hit, evicted] = irebc_.use(number_of(page));
    bitmap.dirty |= change;
    at += bitmap_latency_;
    if (!hit) {
      ++irebc_misses_;
      bitmap.fill = {at, metadata().read_line(irebt_ + irebt_entry * number_of(page), at)};
    }
    if (evicted && evicted->entry.dirty) {
      metadata().write(irebt_ + irebt_entry * evicted->key, irebt_entry, at);
    }
    if (evicted) {
      offload({HostAddr{}.page(evicted->key)}, at);
    }
    return bitmap.fill.ready_at(at);
  }

  /// False if the module does not take the page, whose bitmap then stays in the table.
  bool offload(const ReencryptionJob& job, Time at) {
    const FrameState& frame = frame_at(job.page);
    if (!offloaded_ || (frame.pending & ~job.overwritten) == 0 || irebb_.holds(job.page)) {
      return offloaded_;
    }
    if (irebb_.is_full()) {
      ++refused_;
      return false;
    }
    at = counter_cache().fetch({job.page}, frame.mode == Mode::ctr, at);
    irebb_.push(job.page, metadata().write(mailbox_, offload_request, at) + bitmap_latency_);
    offloads_.notify();
    return true;
  }

  Irebb::Progress rewrite_in_module(HostAddr page, Irebb::StepSize step_size, Time at) {
    const LineMask pending = frame_at(page).pending;
    const LineMask first = pending & ~(pending - 1);
    Time done = at;
    for_each_run(page, step_size == Irebb::StepSize::one_line ? first : pending,
                 [&](const LineRun& run) {
                   by_module_ += run.count;
                   done = std::max(done, rewrite(run, true, at));
                 });
    return {done, frame_at(page).pending == 0};
  }

  /// While the host is busy, its accesses move the module on.
  [[noreturn]] void run_module() {
    for (;;) {
      if (const std::optional<Time> next = irebb_.next_step()) {
        // Even a wait of nothing lets in a host that has waited for the last step.
        wait(to_sc(std::max(*next - global_time(), Time{})));
        const std::scoped_lock alone{busy()};
        irebb_.work_until(global_time());
      } else {
        wait(offloads_);
      }
    }
  }

  bool adaptive_;
  bool incremental_;
  bool offloaded_;
  bool lasting_major_;
  Time bitmap_latency_;
  HotnessTracker tracker_;
  LruSets<Bitmap> irebc_;
  HostAddr irebt_;
  HostAddr mailbox_;
  Irebb irebb_;
  sc_core::sc_event offloads_;
  Count& turned_hot_;
  Count& turned_cold_;
  Count& deferred_;
  Count& refused_;
  Count& irebc_misses_;
  Count& by_eviction_;
  Count& by_module_;
};

const Registered aiore_registered = memory_encryption_seam.add<Aiore>(
    aiore,
    "AIORE: counter mode for hot pages and XTS for cold ones, re-encrypted in the background.");

} // namespace
} // namespace laegis::counters
