#pragma once

#include "firmware/uvm/core/batching.h"
#include "firmware/uvm/service/helpers.h"
#include "firmware/uvm/service/migrator.h"
#include "firmware/uvm/service/placement.h"

namespace laegis::uvm {

/// The thread that services the GPU's faults: interrupt, fetch, sort, migrate, replay.
class FaultService {
public:
  struct Parts {
    Lock& lock;
    VaSpace& space;
    ControlCipher& cipher;
    Channels& channels;
    WorkLaunch& launch;
    const Prefetcher& prefetcher;
    Migrator& migrator;
    ServicePhases& phases;
    Helpers& helpers;
  };

  FaultService(Machine machine, Parts parts);

private:
  struct BlockFaults {
    VaBlock* block;
    PageMask faulted{};
    PageMask written{};
  };
  struct SortedBatch {
    std::vector<BlockFaults> blocks;
    std::vector<VirtAddr> invalid;
    Batching::RawCount raw{};
  };

  [[noreturn]] void run();
  bool service_batch();
  SortedBatch sort(std::vector<FaultEntry> entries) const;
  Placement place(const BlockFaults& faults) const;
  Count service_block(const BlockFaults& faults);
  std::vector<Forecast> forecast(const SortedBatch& batch) const;
  void replay(const SortedBatch& batch);
  BatchRecord time_spent() const;

  Machine machine_;
  Parts parts_;
  FaultQueue queue_;
  std::unique_ptr<Batching> batching_;
  Count batch_size_;
  Count batches_per_wakeup_;
  Time wakeup_delay_;
  Time batch_preparation_;
  Time entry_preparation_;
  Time page_preparation_;
  Count& batches_;
  Count& faults_;
};

} // namespace laegis::uvm
