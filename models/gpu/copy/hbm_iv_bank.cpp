#include "models/gpu/gpu_parameters.h"
#include "models/gpu/copy/iv_store.h"

#include <algorithm>
#include <mutex>

namespace laegis {
namespace {

const Model hbm_bank = iv_store_seam.model("hbm-bank");
const Param<Count> cache_entries{hbm_bank,
                                 "gpu.iv_cache.entries",
                                 "16",
                                 {"1", "65536"},
                                 "Entries of the fully associative, write-back IV cache."};
const Param<Cycles> hit_latency{hbm_bank,
                                "gpu.iv_cache.latency",
                                "20cycles",
                                {"0cycles", "100000cycles"},
                                "Time to look in the IV cache."};
const Param<Count> headroom{hbm_bank,
                            "gpu.iv_store.headroom",
                            "0",
                            {"0", "1000000000"},
                            "If not 0, an ID starts this many RVs before overflow, so that a "
                            "short run rotates its keys."};

constexpr Bytes entry_size{sizeof(Word128)};
constexpr Bytes bank_size = entry_size * iv_bank_entries;

/// Neighbouring IDs lie a 256-byte stripe apart, so that the blocks of one array spread over
/// the stacks, channels and banks.
GpuAddr address_of(BlockId id) {
  constexpr Bytes stripe = 256_B;
  constexpr Count stripes = bank_size / stripe;
  return GpuAddr{} + stripe * (index_of(id) % stripes) + entry_size * (index_of(id) / stripes);
}

class HbmIvBank : public IvStore {
public:
  HbmIvBank(const sc_core::sc_module_name& name, Context& context)
      : IvStore(name, context), capacity_(context.config[cache_entries]),
        latency_(context.config[hit_latency] / context.config[gpu_clock]),
        headroom_(context.config[headroom]), hits_(context.stats.counter("gpu.iv_cache.hits")),
        misses_(context.stats.counter("gpu.iv_cache.misses")),
        write_backs_(context.stats.counter("gpu.iv_cache.write_backs")) {
    registers.add_constant(reg::iv_bank_size, bank_size.value);
    registers.add_constant(reg::iv_headroom, headroom_);
  }

  std::optional<std::vector<IvEntry>> entries(const Peek& peek) const override {
    std::vector<Word128> bank(iv_bank_entries);
    const ByteSpan bytes = std::as_writable_bytes(std::span{bank});
    for (Bytes offset; offset < bank_size; offset += page_size) {
      peek(GpuAddr{} + offset, bytes.subspan(offset.value, page_size.value));
    }
    const auto line_of = [&](BlockId id) -> Word128& {
      return bank[(address_of(id) - GpuAddr{}) / entry_size];
    };
    for (const IvEntry& cached : cache_) {
      line_of(cached.id) = cached.pack();
    }
    std::vector<IvEntry> valid;
    for (Count id = 0; id < iv_bank_entries; ++id) {
      if (const IvEntry entry = IvEntry::unpack(line_of(static_cast<BlockId>(id))); entry.valid) {
        valid.push_back(entry);
      }
    }
    return valid;
  }

private:
  Time look_up(IvRequest& request, Time at) override {
    const std::scoped_lock lock{serving_};
    const Time done = bring_to_front(request.id, at);
    IvEntry& entry = cache_.front();
    entry.count_pages(request.arriving_pages);
    entry.dirty = entry.dirty || request.arriving_pages > 0;
    request.entry = entry;
    return done;
  }

  Time obey(const Order& order, Time at) override {
    const std::scoped_lock lock{serving_};
    const auto* advance = std::get_if<cmd::AdvanceIv>(&order.command);
    if (advance == nullptr) {
      return reinitialise(at);
    }
    if (advance->id >= iv_bank_entries) {
      device_error(name(), "ADVANCE_IV names an ID of more than 19 bits");
    }
    const Time done = bring_to_front(static_cast<BlockId>(advance->id), at);
    cache_.front().advance();
    cache_.front().dirty = true;
    return done;
  }

  Time bring_to_front(BlockId id, Time at) {
    Time done = at + latency_;
    auto line = std::ranges::find(cache_, id, &IvEntry::id);
    if (line != cache_.end()) {
      ++hits_;
    } else {
      ++misses_;
      make_room(done);
      Word128 bits = 0;
      done = memory.read(address_of(id).value, writable_bytes_of(bits), done).done;
      line = cache_.insert(cache_.end(), first_use_or(IvEntry::unpack(bits), id));
    }
    std::rotate(cache_.begin(), line, line + 1);
    context().breakdown.add(Activity::iv_access, at, done);
    return done;
  }

  IvEntry first_use_or(const IvEntry& stored, BlockId id) {
    if (stored.valid) {
      return stored;
    }
    const Key& seed = keys.current(Purpose::bank_seed, Direction::h2d).material.key;
    IvEntry entry = IvEntry::first(seed, id, headroom_);
    entry.dirty = true;
    return entry;
  }

  void make_room(Time at) {
    if (cache_.size() < capacity_) {
      return;
    }
    IvEntry victim = cache_.back();
    cache_.pop_back();
    if (std::exchange(victim.dirty, false)) {
      ++write_backs_;
      memory.write(address_of(victim.id).value, bytes_of(victim.pack()), at);
    }
  }

  Time reinitialise(Time at) {
    cache_.clear();
    Time done = at;
    for (GpuAddr page; page < GpuAddr{} + bank_size; page += page_size) {
      done = std::max(done, memory.write(page.value, zero_page, at, {.content = Content::zeros}));
    }
    context().breakdown.add(Activity::iv_access, at, done);
    return done;
  }

  Count capacity_;
  Time latency_;
  Count headroom_;
  Count& hits_;
  Count& misses_;
  Count& write_backs_;
  std::vector<IvEntry> cache_; // most recently used first
  sc_core::sc_mutex serving_;  // an HBM that waits would let another channel in, halfway through
};

const Registered registered = iv_store_seam.add<HbmIvBank>(
    hbm_bank, "The IV Bank: 512 Ki entries in the first 8 MiB of HBM, behind an LRU cache.");

} // namespace
} // namespace laegis
