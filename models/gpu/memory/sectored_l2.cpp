#include "models/gpu/gpu_parameters.h"
#include "models/gpu/memory/l2.h"
#include "models/gpu/memory/sectored_cache.h"
#include "models/tlm/occupancy.h"

namespace laegis {
namespace {

constexpr Bytes sector = 32_B;
constexpr Bytes set_size = sector * SectoredCache::sectors_per_line * SectoredCache::ways;

const Model sectored = l2_seam.model("sectored");
const Param<Bytes> capacity{
    sectored, "gpu.l2.size", "1MiB", {"2KiB", "256MiB"}, "Capacity, a multiple of 2 KiB."};
const Param<Count> banks{
    sectored, "gpu.l2.banks", "16", {"1", "1024"}, "Each serves a sector of 32 B in a cycle."};

/// It keeps tags only. The bytes stay in HBM, which kernels reach by DMI, and this stands in front
/// of HBM's meter. Transactions stream past, and what they write leaves the cache.
class SectoredL2 : public Memory, private DmiMeter {
public:
  SectoredL2(const sc_core::sc_module_name& name, Context& context, Memory& hbm)
      : Memory(name, context), port_("port", std::bind_front(&SectoredL2::pass, this),
                                     std::bind_front(&SectoredL2::grant, this)),
        size_(hbm.size()), tags_(context.config[capacity] / set_size),
        bank_count_(context.config[banks]), cycle_(Cycles{1} / context.config[gpu_clock]),
        banks_(context.stats.timer("gpu.l2.busy_ns")), hits_(context.stats.counter("gpu.l2.hits")),
        misses_(context.stats.counter("gpu.l2.misses")) {
    if (context.config[capacity] % set_size != 0_B) {
      context.config.refuse(capacity.key(), "must be a multiple of 2KiB");
    }
    hbm_.bind(hbm.port());
    hbm_.pass_discards_of(port_);
  }

  TargetPort& port() override { return port_; }
  Bytes size() const override { return size_; }

private:
  class ToHbm : public Initiator {
  public:
    explicit ToHbm(Target& above) : Initiator("hbm"), above_(above) {}

  private:
    void invalidate_direct_mem_ptr(sc_dt::uint64 first, sc_dt::uint64 last) override {
      above_.revoke_dmi(first, last);
    }

    Target& above_;
  };

  Time pass(const Transaction& transaction, Time at) {
    if (transaction.is_write() && !transaction.debug) {
      const Bytes start{transaction.address()};
      for (Count number = start / sector; sector * number < start + transaction.size(); ++number) {
        tags_.drop(number);
      }
    }
    return hbm_.forward(transaction, at);
  }

  bool grant(const Transaction& request, tlm::tlm_dmi& dmi) {
    const bool granted = hbm_.request_dmi(request.payload, dmi);
    meter_ = request.attributes.meter;
    request.attributes.meter = this;
    if (!granted || meter_ == nullptr) {
      context().config.refuse("gpu.l2.model",
                              "needs an hbm.model that meters direct accesses, as 'hbm2' does");
    }
    return true;
  }

  void note_written(std::span<const Extent> extents) override { meter_->note_written(extents); }

  Time book(std::span<const Extent> extents, bool write, Time at) override {
    Count sectors = 0;
    for (const Extent& extent : extents) {
      const Bytes start{extent.address};
      const Bytes end = start + extent.size;
      for (Count number = start / sector; sector * number < end; ++number, ++sectors) {
        const bool hit = tags_.touch(number, write, [&](Count dirty) { add(write_backs_, dirty); });
        ++(hit ? hits_ : misses_);
        const bool replaced = write && start <= sector * number && sector * (number + 1) <= end;
        if (!hit && !replaced) {
          add(fills_, number);
        }
      }
    }
    const Time served = banks_.book(at, times(cycle_, sectors) / bank_count_);
    const Time filled = flush(fills_, false, at);
    flush(write_backs_, true, at); // nobody waits for them
    return std::max(served, filled);
  }

  static void add(std::vector<Extent>& extents, Count number) {
    extents.push_back({(sector * number).value, sector, nullptr});
  }

  Time flush(std::vector<Extent>& extents, bool write, Time at) {
    const Time done = extents.empty() ? at : meter_->book(extents, write, at);
    extents.clear();
    return done;
  }

  Target port_;
  ToHbm hbm_{port_};
  DmiMeter* meter_ = nullptr;
  Bytes size_;
  SectoredCache tags_;
  Count bank_count_;
  Time cycle_;
  Occupancy banks_;
  std::vector<Extent> fills_;
  std::vector<Extent> write_backs_;
  Count& hits_;
  Count& misses_;
};

const Registered sectored_l2_registered = l2_seam.add<SectoredL2>(
    sectored,
    "Write-back and LRU, for kernels' accesses: 16 ways of 128 B, filled 32 B at a time.");

} // namespace
} // namespace laegis
