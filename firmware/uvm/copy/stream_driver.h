#pragma once

#include "firmware/uvm/core/copier.h"
#include "firmware/uvm/service/helpers.h"
#include "firmware/uvm/service/migrator.h"

#include <map>
#include <set>

namespace laegis::uvm {

/// The explicit path: memory that stays where it is, and streams of copies and launches on
/// channels that the fault service does not use.
class StreamDriver : public Streams {
public:
  StreamDriver(const Copier::Parts& parts, Migrator& migrator, Helpers& helpers);

  VirtAddr allocate(Bytes size, MemoryKind memory_kind) override;
  void copy(VirtAddr to, VirtAddr from, Bytes size, Stream stream) override;
  void launch(Count kernel, Stream stream) override;
  Event record(Stream stream) override;
  void follow(Stream stream, Event event) override;
  void follow_prefetches(Stream stream) override;
  void wait(Event event) override;
  void wait(Stream stream) override;
  bool idle() override;
  void forget_contents(VirtAddr first, Bytes size) override;

  /// A push for the stream's own channel, which waits for all that the stream has queued.
  Push next_push(Stream stream);
  /// Submits such a push. It may wait for a kernel, so the caller must not hold the lock.
  Fence queue(Stream stream, Push push);

  /// Does the rest of `allocate` for blocks that are in the address space. The caller holds the
  /// lock.
  void populate(const std::vector<VaBlock*>& blocks);
  /// The register accesses of an allocation or a free, which are hypercalls in a TD.
  void read_allocation_registers(MemoryKind memory_kind);
  /// Tells whoever seals ahead.
  void host_written(VirtAddr first, Bytes size);
  VaBlock& block_at(VirtAddr address, Bytes size);
  /// The push that ends all that the stream has queued.
  Fence& last_of(Stream stream);

  /// For blocks that are not managed. The caller holds the lock.
  void cpu_fault(VaBlock& block, VirtAddr address);
  void release(const std::vector<VaBlock*>& blocks);

private:
  void host_changed(VaBlock& block, const PageMask& pages);
  CopyJob job_for(VirtAddr to, VirtAddr from, Bytes size, Stream stream);
  Time call_time(const CopyJob& job, Bytes size);

  Copier::Parts parts_;
  Migrator& migrator_;
  Helpers& helpers_;
  bool confidential_;
  std::unique_ptr<Copier> copier_;
  std::map<Count, Fence> last_; // by stream
  std::set<Direction> directions_used_;
};

} // namespace laegis::uvm
