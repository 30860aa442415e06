#pragma once

#include "models/gpu/encryption/pssm/partitions.h"
#include "models/gpu/memory/sectored_cache.h"
#include "models/sim/context.h"
#include "models/tlm/direct_port.h"

namespace laegis::pssm {

/// Each partition's caches of counters, MACs and tree nodes, and what their misses and write-backs
/// ask of HBM. No value moves here.
class MetadataTraffic {
public:
  MetadataTraffic(Context& context, const Partitions& partitions, DirectPort& memory,
                  Bytes memory_size);

  Bytes reserved() const { return reserved_; }

  /// Looks up what an access to data needs, and notes the traffic.
  void look_up(const Extent& data, AccessType type);
  /// Books the counters that were missed, and returns when the last has arrived.
  Time fetch_counters(Time at);
  /// Books all else. Nothing waits for it: data is used while it is being verified.
  void finish(Time at);

private:
  struct Caches {
    SectoredCache counters;
    SectoredCache macs;
    SectoredCache tree;
  };
  /// The counters are level 0 of the tree.
  struct TreeAccess {
    Count sector;
    bool write;
  };

  void look_up_mac(const Partitions::StripeSegment& segment, AccessType type);
  void look_up_counter(const Partitions::StripeSegment& segment, bool write);
  void visit_parent(Count child, bool write);
  Extent in_hbm(Count partition, Count number) const;
  Time book(std::vector<Extent>& sectors, AccessType type, Time at);

  Partitions partitions_;
  DirectPort& memory_;
  /// A partition's metadata is its MACs, and then each level below the root, which is on the chip.
  std::vector<Count> level_starts_;
  Bytes reserved_;
  GpuAddr base_;
  std::vector<Caches> caches_;

  std::vector<TreeAccess> tree_accesses_;
  std::vector<Extent> counter_reads_;
  std::vector<Extent> other_reads_;
  std::vector<Extent> writes_;

  Count& counter_misses_;
  Count& mac_misses_;
  Count& tree_misses_;
  Count& write_backs_;
};

} // namespace laegis::pssm
