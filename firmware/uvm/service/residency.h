#pragma once

#include "firmware/uvm/core/placement.h"
#include "firmware/uvm/core/prefetcher.h"
#include "firmware/uvm/core/thrashing.h"
#include "firmware/uvm/core/transfer.h"
#include "firmware/uvm/service/coherence.h"

namespace laegis::uvm {

/// Decides what a fault brings about, by the user's advice and the policies for prefetching,
/// placement and thrashing. Callers hold the lock.
class Residency {
public:
  struct Decision {
    Migration own;
    PageMask remote{};
    std::vector<Migration> elsewhere{};
    std::optional<Time> throttled_until{}; // if set, nothing is to be done now
  };

  Residency(Machine machine, VaSpace& space, const Transfer& transfer);

  /// What can be told of a fault without troubling any policy's state.
  Migration forecast(const BlockFaults& faults, Processor processor) const;
  Decision decide(const BlockFaults& faults, Processor processor);
  /// The migration that makes `arriving` resident, in whole units, and `written` writable.
  Migration migration_of(VaBlock& block, const PageMask& arriving,
                         const PageMask& written = {}) const;
  /// To be called as each of a decision's migrations ends, with the pages that changed sides.
  void note_taken(const VaBlock& block, const PageMask& pages);
  void freed(const std::vector<VaBlock*>& allocation);

private:
  PageMask chosen(const BlockFaults& faults, Processor processor) const;
  PageMask ask_prefetcher(const BlockFaults& faults, Processor processor, const PageMask& missing,
                          std::vector<Migration>& elsewhere);
  PageMask remote(const BlockFaults& faults, const PageMask& arriving, const PageMask& pinned);

  Machine machine_;
  VaSpace& space_;
  Bytes unit_;
  bool may_map_remotely_;
  std::unique_ptr<Prefetcher> prefetcher_;
  std::unique_ptr<Placement> placement_;
  std::unique_ptr<ThrashingControl> thrashing_;
  std::deque<Prefetcher::PastFault> earlier_;
  Count& throttles_;
  Count& pages_elsewhere_;
};

} // namespace laegis::uvm
