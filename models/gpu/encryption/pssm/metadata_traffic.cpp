#include "models/gpu/encryption/pssm/metadata_traffic.h"

namespace laegis::pssm {
namespace {

const Param<Bytes> cache_size{model,
                              "gpu.memory_encryption.cache_size",
                              "2KiB",
                              {"2KiB", "1MiB"},
                              "Each of a partition's caches of counters, MACs and tree nodes, a "
                              "multiple of 2 KiB."};

/// A sector holds this many MACs, or as many hashes of a node's children.
constexpr Count fan_out = sector / Bytes{sizeof(SectorMacs::Mac)};
static_assert(sector * fan_out == stripe);

SectoredCache make_cache(const Config& config) {
  constexpr Bytes set = sector * SectoredCache::sectors_per_line * SectoredCache::ways;
  if (config[cache_size] % set != 0_B) {
    config.refuse(cache_size.key(), "must be a multiple of 2KiB");
  }
  return SectoredCache{config[cache_size] / set};
}

/// The last entry is the end of the last level.
std::vector<Count> lay_out_levels(Bytes share) {
  const auto whole_stripes = [](Count sectors) {
    return round_up(sector * sectors, stripe) / sector;
  };
  std::vector starts{whole_stripes(share / stripe)};
  Count nodes = share / counter_group;
  do {
    starts.push_back(starts.back() + whole_stripes(nodes));
    nodes = divide_up(nodes, fan_out);
  } while (nodes > 1);
  return starts;
}

} // namespace

MetadataTraffic::MetadataTraffic(Context& context, const Partitions& partitions, DirectPort& memory,
                                 Bytes memory_size)
    : partitions_(partitions), memory_(memory), level_starts_(lay_out_levels(partitions.share())),
      reserved_(round_up(sector * level_starts_.back() * partitions.count(), block_size)),
      base_{(memory_size - reserved_).value},
      counter_misses_(context.stats.counter("gpu.memory_encryption.counter_misses")),
      mac_misses_(context.stats.counter("gpu.memory_encryption.mac_misses")),
      tree_misses_(context.stats.counter("gpu.memory_encryption.tree_misses")),
      write_backs_(context.stats.counter("gpu.memory_encryption.write_backs")) {
  const SectoredCache empty = make_cache(context.config);
  caches_.assign(partitions.count(), {empty, empty, empty});
}

void MetadataTraffic::look_up(const Extent& data, AccessType type) {
  partitions_.for_each_segment(data, [&](const Partitions::StripeSegment& segment) {
    look_up_counter(segment, type != AccessType::read);
    look_up_mac(segment, type);
  });
}

Time MetadataTraffic::fetch_counters(Time at) { return book(counter_reads_, AccessType::read, at); }

void MetadataTraffic::finish(Time at) {
  book(other_reads_, AccessType::read, at);
  write_backs_ += writes_.size();
  book(writes_, AccessType::write, at);
}

void MetadataTraffic::look_up_mac(const Partitions::StripeSegment& segment, AccessType type) {
  const Count number = segment.local / stripe;
  const bool hit =
      caches_[segment.partition].macs.touch(number, type != AccessType::read, [&](Count dirty) {
        writes_.push_back(in_hbm(segment.partition, dirty));
      });
  const bool replaces_all = type == AccessType::write && segment.size == stripe;
  if (!hit && !replaces_all) {
    ++mac_misses_;
    other_reads_.push_back(in_hbm(segment.partition, number));
  }
}

// What is fetched is checked against its parent, and so on up to a node that is cached. A parent
// gets its child's new hash only when the child is written back.
void MetadataTraffic::look_up_counter(const Partitions::StripeSegment& segment, bool write) {
  Caches& caches = caches_[segment.partition];
  const auto write_back = [&](Count dirty) {
    writes_.push_back(in_hbm(segment.partition, dirty));
    visit_parent(dirty, true);
  };
  const Count number = level_starts_.front() + segment.local / counter_group;
  if (!caches.counters.touch(number, write, write_back)) {
    ++counter_misses_;
    counter_reads_.push_back(in_hbm(segment.partition, number));
    visit_parent(number, false);
  }
  while (!tree_accesses_.empty()) {
    const TreeAccess visit = tree_accesses_.back();
    tree_accesses_.pop_back();
    if (!caches.tree.touch(visit.sector, visit.write, write_back)) {
      ++tree_misses_;
      other_reads_.push_back(in_hbm(segment.partition, visit.sector));
      visit_parent(visit.sector, false);
    }
  }
}

void MetadataTraffic::visit_parent(Count child, bool write) {
  const auto above = std::ranges::upper_bound(level_starts_, child);
  if (*above != level_starts_.back()) {
    tree_accesses_.push_back({*above + (child - above[-1]) / fan_out, write});
  }
}

Extent MetadataTraffic::in_hbm(Count partition, Count number) const {
  return {(base_ + partitions_.global(partition, sector * number)).value, sector, nullptr};
}

Time MetadataTraffic::book(std::vector<Extent>& sectors, AccessType type, Time at) {
  const Time done = sectors.empty() ? at : memory_.transfer(sectors, type, nullptr, at);
  sectors.clear();
  return done;
}

} // namespace laegis::pssm
