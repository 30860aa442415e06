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

  const PageMask& resident_on(Processor processor) const {
    return processor == Processor::gpu ? on_gpu : on_cpu;
  }
  PageMask all() const { return PageMask{{0, pages}}; }
};

/// Makes the CPU's page protection follow the block's masks.
inline void map_for_cpu(Hal& hal, const VaBlock& block) {
  const PageMask readable = block.on_cpu - block.in_transit;
  hal.map_user(block.base, {block.frames.value_or(HostAddr{}), readable,
                            readable - block.on_gpu - block.write_protected - block.speculated});
}

} // namespace laegis::uvm
