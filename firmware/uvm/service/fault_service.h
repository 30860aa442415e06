#pragma once

#include "firmware/uvm/core/batching.h"
#include "firmware/uvm/core/replay.h"
#include "firmware/uvm/service/helpers.h"
#include "firmware/uvm/service/migrator.h"
#include "firmware/uvm/service/residency.h"

namespace laegis::uvm {

/// The thread that services the GPU's faults: interrupt, fetch, sort, migrate, replay.
class FaultService {
public:
  struct Parts {
    Coherence& coherence;
    VaSpace& space;
    ControlCipher& cipher;
    Channels& channels;
    WorkLaunch& launch;
    Residency& residency;
    Migrator& migrator;
    ServicePhases& phases;
    Helpers& helpers;
  };

  FaultService(Machine machine, Parts parts);

private:
  struct GroupedBatch {
    std::vector<BlockFaults> blocks;
    std::optional<VirtAddr> invalid; // the lowest address that is not managed memory
    Batching::RawCount raw{};
  };

  [[noreturn]] void run();
  bool service_batch();
  GroupedBatch group(const std::vector<FaultEntry>& entries);
  Count service_block(const BlockFaults& faults);
  Count migrate(const Migration& migration);
  std::vector<Forecast> forecast(const std::vector<BlockFaults>& blocks) const;
  void end_batch(const GroupedBatch& batch, Count pages);
  void replay();
  void drain_copies();
  BatchRecord time_spent() const;

  Machine machine_;
  Parts parts_;
  FaultQueue queue_;
  std::unique_ptr<Batching> batching_;
  std::unique_ptr<FaultOrdering> ordering_;
  std::unique_ptr<ReplayPolicy> replays_;
  Count batch_size_;
  Count batches_per_wakeup_;
  Time wakeup_delay_;
  Time batch_preparation_;
  Time entry_preparation_;
  Time page_preparation_;
  Count& batches_;
  Count& faults_;
  FlatMap<std::size_t> places_; // of the blocks in the batch being grouped, counted from 1
  bool owes_replay_ = false;
  std::optional<VirtAddr> to_cancel_;
};

} // namespace laegis::uvm
