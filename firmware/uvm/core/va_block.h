#pragma once

#include "firmware/runtime/driver.h"

namespace laegis::uvm {

/// Up to 2 MiB of one allocation. A managed page is nowhere until it is first touched, and in
/// both places only while it is a read-only duplicate.
struct VaBlock {
  VirtAddr base;
  Count pages;
  BlockId id;
  MemoryKind residence = MemoryKind::managed;
  std::optional<HostAddr> frames{};
  std::optional<GpuAddr> chunk{};
  PageMask on_cpu{};
  PageMask on_gpu{};
  PageMask write_protected{}; // sealed ahead of need
  PageMask speculated{};      // sealed ahead by a copier
  PageMask in_transit{};      // on the CPU, but not deciphered yet
  PageMask read_mostly{};
  std::optional<Processor> preferred{};
  bool confidential = true;
  bool held = false;                     // a migration is under way
  PageMask remote{};                     // only on the CPU, but mapped for the GPU too
  std::optional<GpuAddr> remote_table{}; // the page table that maps those
  PageMask cached{};                     // in the CPU's caches since a copy, unless displaced
  Bytes fetched_at_last_use{};           // by all copies, which tells whether they were

  // With several GPUs, each has a view of the block. A page is on several only if on the CPU too.
  VaBlock* next_view = nullptr; // they form a ring
  unsigned gpu = 0;
  bool is_peers = false;   // device memory that another GPU has
  bool is_expected = true; // this GPU's helpers may seal it unasked
  PageMask inbound{};      // a migration from this GPU to the CPU is under way
  PageMask peer_mapped{};  // only on `peer`'s GPU, but mapped for this one too
  const VaBlock* peer = nullptr;

  Count uploads = 0; // that may still be reading the frames

  const PageMask& resident_on(Processor processor) const {
    return processor == Processor::gpu ? on_gpu : on_cpu;
  }
  PageMask all() const { return PageMask{{0, pages}}; }
};

/// Calls `visit` with each other GPU's view of the block.
template <class Visit>
void for_each_other_view(const VaBlock& block, Visit visit) {
  for (VaBlock* view = block.next_view; view != nullptr && view != &block; view = view->next_view) {
    visit(*view);
  }
}

/// To be called after `on_cpu` or `frames` has changed, since every view has those alike.
inline void share_host_state(const VaBlock& block) {
  for_each_other_view(block, [&](VaBlock& view) {
    view.on_cpu = block.on_cpu;
    view.frames = block.frames;
  });
}

/// Those of `on_cpu` whose bytes have yet to arrive, from any GPU.
inline PageMask on_their_way(const VaBlock& block) {
  PageMask pages = block.in_transit;
  for_each_other_view(block, [&](const VaBlock& view) { pages |= view.in_transit | view.inbound; });
  return pages;
}

/// Makes the CPU's page protection follow the block's masks.
inline void map_for_cpu(Hal& hal, const VaBlock& block) {
  const PageMask readable = block.on_cpu - on_their_way(block);
  PageMask writable = readable - block.on_gpu - block.write_protected - block.speculated;
  for_each_other_view(block, [&](const VaBlock& view) {
    writable -= view.on_gpu | view.write_protected | view.speculated;
  });
  hal.map_user(block.base, {block.frames.value_or(HostAddr{}), readable, writable});
}

} // namespace laegis::uvm
