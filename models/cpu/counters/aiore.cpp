#include "models/cpu/counters/counter_memory.h"
#include "models/cpu/counters/hotness_tracker.h"
#include "models/cpu/cpu_parameters.h"

#include <deque>
#include <mutex>

namespace laegis::counters {
namespace {

const Parameters parameters{aiore, {"3-bit", "7-bit", "monolithic"}};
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
      : CounterMemory(name, context, memory_size, parameters,
                      context.config[adaptive] ? Mode::xts : Mode::ctr),
        adaptive_(context.config[adaptive]), incremental_(context.config[incremental]),
        offloaded_(context.config[offloaded]), lasting_major_(context.config[lasting_major]),
        bitmap_latency_(context.config[bitmap_latency] / context.config[cpu_clock]),
        tracker_(context), irebc_(context.config[irebc_entries]),
        irebt_(metadata().reserve(irebt_entry * divide_up(memory_size, page_size))),
        mailbox_(metadata().reserve(offload_request)), irebb_(context.config[irebb_entries]),
        turned_hot_(context.stats.counter("cpu.memory_encryption.pages_to_ctr")),
        turned_cold_(context.stats.counter("cpu.memory_encryption.pages_to_xts")),
        irebc_misses_(context.stats.counter("cpu.memory_encryption.irebc_misses")),
        by_eviction_(context.stats.counter("cpu.memory_encryption.lines_by_eviction")),
        by_module_(context.stats.counter("cpu.memory_encryption.lines_by_module")) {}

private:
  struct Bitmap {
    bool dirty = false;
  };

  static Count number_of(HostAddr page) { return Bytes{page.value} / page_size; }

  void observe(const Run& run, bool write, Time at) override {
    if (!adaptive_) {
      return;
    }
    tracker_.adapt(counter_cache().hits(), counter_cache().misses());
    const auto [is_hot, cold] = tracker_.count(run.page, run.count);
    if (cold && frame_at(*cold).is_private && frame_at(*cold).mode == Mode::ctr) {
      ++turned_cold_;
      reencrypt({*cold}, Mode::xts, at);
    }
    if (is_hot && frame_at(run.page).mode == Mode::xts) {
      ++turned_hot_;
      reencrypt({run.page, write ? run.mask() : 0}, Mode::ctr, at);
    }
  }

  // A miss learns from its page-table entry that a page is settled. A write-back has none.
  Time look_up(HostAddr page, bool write, Time at) override {
    const bool unsettled = frame_at(page).pending != 0;
    if (write ? !adaptive_ && !incremental_ : !unsettled) {
      return at;
    }
    return use_bitmap(page, write && unsettled, at);
  }

  void began(const Job& job, Time at) override {
    Frame& frame = frame_at(job.page);
    if (!lasting_major_ && frame.old_mode == Mode::xts) {
      frame.major = 0;
    }
    if (adaptive_ || incremental_) {
      use_bitmap(job.page, true, at);
    }
    if (!incremental_) {
      finish(job, at);
    }
  }

  void finish(const Job& job, Time at) override {
    offloaded_ ? offload(job, at) : CounterMemory::finish(job, at);
  }

  Time evicted(const CleanEviction& line, Time at) override {
    const std::scoped_lock alone{busy()};
    const Run run = Run::round(line.address, line_size);
    if (!frame_at(run.page).is_pending(run.first) || irebc_.find(number_of(run.page)) == nullptr) {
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
    const auto [bitmap, hit, ousted] = irebc_.use(number_of(page));
    bitmap.dirty |= change;
    at += bitmap_latency_;
    if (hit) {
      return at;
    }
    ++irebc_misses_;
    const Time known = metadata().read_line(irebt_ + irebt_entry * number_of(page), at);
    if (ousted && ousted->entry.dirty) {
      metadata().write(irebt_ + irebt_entry * ousted->key, irebt_entry, at);
    }
    if (ousted && offloaded_) {
      offload({HostAddr{}.page(ousted->key)}, at);
    }
    return known;
  }

  /// The module takes the pages of its IREBB in turn, and their lines one by one, which leaves the
  /// DRAM to the host for most of the time.
  void offload(const Job& job, Time at) {
    Frame& frame = frame_at(job.page);
    const LineMask lines = frame.pending & ~job.spared;
    if (lines == 0) {
      return;
    }
    by_module_ += static_cast<Count>(std::popcount(lines));
    at = counter_cache().fetch({job.page}, frame.mode == Mode::ctr, at);
    if (irebb_.front() > at) { // it is full
      at = irebb_.front();
      hold_until(at);
    }
    const Time queued = metadata().write(mailbox_, offload_request, at) + bitmap_latency_;
    frame.blocked_from = frame.blocked_until = std::max(queued, irebb_.back());
    for (LineMask left = lines; left != 0; left &= left - 1) {
      const Run line{job.page, static_cast<Count>(std::countr_zero(left)), 1};
      frame.blocked_until = rewrite(line, true, frame.blocked_until);
    }
    irebb_.push_back(frame.blocked_until);
    irebb_.pop_front();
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
  std::deque<Time> irebb_; // when each of the latest entries is done
  Count& turned_hot_;
  Count& turned_cold_;
  Count& irebc_misses_;
  Count& by_eviction_;
  Count& by_module_;
};

const Registered registered = memory_encryption_seam.add<Aiore>(
    aiore,
    "AIORE: counter mode for hot pages and XTS for cold ones, re-encrypted in the background.");

} // namespace
} // namespace laegis::counters
