#pragma once

#include "firmware/uvm/peers/helper_guess.h"

namespace laegis::uvm {

/// Many may share it, or one have it alone, who then goes first.
class SharedLock {
public:
  explicit SharedLock(Hal& hal) : hal_(hal) {}

  void share() {
    hal_.wait_until(waiters_, WaitMode::sleep, "an allocation or a free to end",
                    [this] { return !is_wanted_; });
    ++sharers_;
  }
  void stop_sharing() {
    hal_.synchronize();
    --sharers_;
    hal_.wake(waiters_);
  }
  /// For the application's thread only.
  void lock() {
    hal_.synchronize();
    is_wanted_ = true;
    hal_.wait_until(waiters_, WaitMode::sleep, "the service threads to pause",
                    [this] { return sharers_ == 0; });
  }
  void unlock() {
    hal_.synchronize();
    is_wanted_ = false;
    hal_.wake(waiters_);
  }

private:
  Hal& hal_;
  WaitQueue waiters_;
  Count sharers_ = 0;
  bool is_wanted_ = false;
};

/// What the drivers of one tenant's GPUs share. Locks are taken in this order: `space`, one
/// block's, and then GPUs' by their numbers. An eviction takes no block's.
struct Peers {
  explicit Peers(Machine machine);

  /// Makes the blocks in every GPU's space, and joins their views. Device memory is the selected
  /// GPU's. The caller has `space` alone.
  VirtAddr add_allocation(Bytes size, MemoryKind memory_kind);
  std::vector<VaBlock*> views_of(VirtAddr allocation, unsigned gpu) {
    return gpus[gpu].parts().space.blocks_of(allocation);
  }
  /// Calls `action` with the GPU's lock held.
  void with(unsigned gpu, const std::function<void()>& action);

  Lock& lock_of(const VaBlock& block) {
    return block_locks.try_emplace(block.base, hal, true).first->second;
  }

  /// What faults have brought to a GPU. It is not taken away before they have been replayed.
  struct Unreplayed {
    std::map<VirtAddr, PageMask> pages;
    Fence last_replay;
  };

  Hal& hal;
  Count count;
  unsigned selected = 0;
  bool has_link = false;
  bool migrates_directly = false; // over that link
  SharedLock space;
  std::map<VirtAddr, Lock> block_locks;
  std::vector<Unreplayed> unreplayed;
  std::deque<GpuDriver> gpus;
  HelperGuess guess;
};

} // namespace laegis::uvm
