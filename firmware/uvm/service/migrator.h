#pragma once

#include "firmware/uvm/core/eviction.h"
#include "firmware/uvm/core/pushes.h"
#include "firmware/uvm/core/transfer.h"
#include "firmware/uvm/memory/page_tables.h"
#include "firmware/uvm/service/coherence.h"
#include "firmware/uvm/service/work_launch.h"

namespace laegis::uvm {

inline const Param<Time> page_preparation{driver_model,
                                          "driver.page_preparation",
                                          "650ns",
                                          {"0ns", "1ms"},
                                          "Bookkeeping for each page that a batch or a prefetch "
                                          "makes resident. In a batch it is false idle."};

/// Moves pages between the processors and keeps both their mappings true. Callers hold the lock.
class Migrator {
public:
  Migrator(Machine machine, VaSpace& space, Channels& channels, WorkLaunch& launch,
           Transfer& transfer, Coherence& coherence);

  void add(const std::vector<VaBlock*>& blocks);
  /// In place of `add`, for device memory: each block gets a chunk of zeros, and is never evicted.
  void pin_on_gpu(const std::vector<VaBlock*>& blocks);
  void remove(const std::vector<VaBlock*>& blocks);

  /// Gives the block a chunk of HBM, evicting another if it must.
  void make_room(VaBlock& block);

  /// Makes `pages` resident; of those, `exclusive` become writable and leave the other side.
  /// `to_gpu` returns once its push is submitted, and `to_cpu` once the pages are there.
  void to_gpu(VaBlock& block, const PageMask& pages, const PageMask& exclusive);
  void to_cpu(VaBlock& block, const PageMask& pages, const PageMask& exclusive,
              Transfer::Cause cause = Transfer::Cause::demand);

  /// Lets the GPU reach pages that it does not have, where they lie in host memory.
  void map_remotely(VaBlock& block, const PageMask& pages);
  /// The same for pages that lie on a peer. The block must have a table, unless they are all 512.
  void map_on_peer(VaBlock& block, const VaBlock& owner, const PageMask& pages);
  /// Gives the block a page table for such pages, evicting another if it must.
  void make_table(VaBlock& block);
  /// Both return once the GPU has stopped using the pages.
  void unmap_remote(VaBlock& block, const PageMask& pages);
  void unmap_on_peer(VaBlock& block, const PageMask& pages);

  /// The two halves of a migration between GPUs, for which the caller holds both their locks.
  /// `taker` must have a chunk. The first returns once the pages are in that.
  void give_to_peer(VaBlock& block, const VaBlock& taker, const PageMask& pages);
  void take_from_peer(VaBlock& taker, const PageMask& pages);

private:
  void evict_for(const VaBlock& block);
  void discard_emptied_frames();
  void give_frames(VaBlock& block);
  Fence remap(const VaBlock& block);
  Push send(VaBlock& block, PageMask pages, Push push);
  void log(const VaBlock& block, std::string_view destination, const PageMask& copied,
           const PageMask& zeroed) const;
  void release_chunk(VaBlock& block);

  Machine machine_;
  VaSpace& space_;
  Channels& channels_;
  WorkLaunch& launch_;
  Transfer& transfer_;
  Coherence& coherence_;
  GpuMemory memory_;
  PageTables tables_;
  std::unique_ptr<Eviction> eviction_;
  std::unique_ptr<PushForming> pushes_;
  std::deque<std::pair<VaBlock*, Fence>> uploads_; // which may still be reading frames
  Count& pages_remote_;
  Count& pages_h2d_;
  Count& pages_d2h_;
  Count& pages_zeroed_;
  Count& evictions_;
};

} // namespace laegis::uvm
