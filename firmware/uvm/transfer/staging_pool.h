#pragma once

#include "firmware/uvm/transfer/bounce_path.h"
#include "firmware/uvm/transfer/free_slots.h"

#include <list>

namespace laegis::uvm {

/// Ciphertext that was sealed ahead of need, in a bounded pool of shared memory. A page is
/// write-protected from the start of its seal until it is sent or discarded.
class StagingPool {
public:
  /// It works in whole units, of which a block's last may be short.
  StagingPool(Machine machine, Bytes size, Bytes unit);

  Count room() const { return free_.size() * pages_per_unit_; }
  Stager::Tally tally() const;

  /// The block's pages that are staged or being sealed.
  static const PageMask& pages_of(const VaBlock& block) { return block.write_protected; }

  /// The block may be freed while this runs.
  void stage(VaBlock& block, PageRun run, const KeyAndNonces& key_and_nonces, unsigned channel,
             CipherCostMode cost_mode);

  /// Queues pages of `pages_of(block)`, after waiting for those still being sealed.
  void send(VaBlock& block, const PageMask& pages, Push& push);

  /// With the rest of their units.
  void discard(VaBlock& block, const PageMask& pages);
  void discard_all();

private:
  using Slot = FreeSlots::Slot;
  struct Staged {
    VaBlock* block = nullptr;
    PageMask ready;                            // the first page of each unit that is
    std::array<Slot, pages_per_block> slots{}; // by the first page of each unit
  };
  /// A cipher call in progress. It owns its slots until it ends, whatever is discarded meanwhile.
  struct Seal {
    VirtAddr base;
    PageMask wanted;
  };

  bool being_sealed(const VaBlock& block, const PageMask& pages) const;
  void forget(VaBlock& block, const PageMask& pages);
  void report_depth() const;

  Machine machine_;
  OwnedMemory memory_{machine_.hal};
  Bytes unit_;
  Count pages_per_unit_;
  SealedArea area_;
  FreeSlots free_;
  std::map<VirtAddr, Staged> staged_;
  std::list<Seal> seals_;
  WaitQueue seal_ended_;
  Count begun_ = 0;
  Count used_ = 0;
  Count discarded_ = 0;
};

} // namespace laegis::uvm
