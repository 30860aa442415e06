#include "models/base/util/lru_sets.h"
#include "models/gpu/copy/iv_store.h"
#include "models/gpu/gpu_parameters.h"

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
      : IvStore(name, context), cache_({.sets = 1, .ways = context.config[cache_entries]}),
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
    cache_.for_each([&](const IvEntry& cached) {
      if (cached.valid) { // else it is still being read
        line_of(cached.id) = cached.pack();
      }
    });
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
    const auto [entry, done] = fetch(request.id, at);
    entry.count_pages(request.arriving_pages);
    entry.dirty = entry.dirty || request.arriving_pages > 0;
    request.entry = entry;
    return done;
  }

  Time execute_command(const CommandRequest& request, Time at) override {
    const std::scoped_lock lock{serving_};
    const auto* advance = std::get_if<cmd::AdvanceIv>(&request.command);
    if (advance == nullptr) {
      return reinitialise(at);
    }
    if (advance->id >= iv_bank_entries) {
      device_error(name(), "ADVANCE_IV names an ID of more than 19 bits");
    }
    const auto [entry, done] = fetch(static_cast<BlockId>(advance->id), at);
    entry.advance();
    entry.dirty = true;
    return done;
  }

  std::pair<IvEntry&, Time> fetch(BlockId id, Time at) {
    Time done = at + latency_;
    const auto [entry, hit, evicted] = cache_.use(index_of(id));
    ++(hit ? hits_ : misses_);
    if (evicted) {
      write_back(evicted->entry, done);
    }
    if (!hit) {
      Word128 bits = 0;
      done = memory.read(address_of(id).value, writable_bytes_of(bits), done).done;
      entry = first_use_or(IvEntry::unpack(bits), id);
    }
    context().breakdown.add(Activity::iv_access, at, done);
    return {entry, done};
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

  void write_back(IvEntry victim, Time at) {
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

  LruSets<IvEntry> cache_;
  Time latency_;
  Count headroom_;
  Count& hits_;
  Count& misses_;
  Count& write_backs_;
  sc_core::sc_mutex serving_; // an HBM that waits would let another channel in, halfway through
};

const Registered hbm_iv_bank_registered = iv_store_seam.add<HbmIvBank>(
    hbm_bank, "The IV Bank: 512 Ki entries in the first 8 MiB of HBM, behind an LRU cache.");

} // namespace
} // namespace laegis
