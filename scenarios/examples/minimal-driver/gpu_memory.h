#pragma once

#include "channel.h"
#include "models/abi/page_table.h"
#include "models/base/util/errors.h"
#include "models/base/util/range_allocator.h"

namespace minimal {

/// Managed memory lies within the reach of one lowest directory, so the tables never grow.
inline constexpr VirtAddr window_base{(1024_GiB).value};
inline constexpr Bytes window_size = 256_GiB;

/// HBM in frames of 2 MiB, and the page tables that map them.
class GpuMemory {
public:
  GpuMemory(Hal& hal, Channel& channel) : channel_(channel), frames_(frames_past_iv_bank(hal)) {
    GpuAddr directory = allocate();
    hal.write(reg::page_directory, directory.value);
    for (const BitField level : std::span{mmu::upper_levels}.first<3>()) {
      const GpuAddr next = directory + mmu::directory_size;
      const GpuAddr entry = directory + mmu::entry_size * level.get(window_base.value);
      channel_.run({cmd::WriteEntries{entry, 1, mmu::pde(next), 0}});
      directory = next;
    }
    // The lowest directory's tables lie end to end, and so form one array of PDE0s.
    constexpr Count tables = mmu::directory_size / mmu::entry_size;
    channel_.run(
        {cmd::WriteEntries{directory, tables, mmu::pde(pde0s_), mmu::directory_size.value}});
  }

  /// The frame may hold an earlier owner's data.
  GpuAddr allocate() {
    const auto frame = frames_.allocate(block_size);
    if (!frame) {
      throw RunError{{Status::stalled, "driver", "HBM is full, and this driver does not evict"}};
    }
    return {*frame};
  }
  void release(GpuAddr frame) { frames_.release(frame.value, block_size); }

  void map(VirtAddr block, GpuAddr frame) {
    channel_.run({cmd::WriteEntries{pde0_of(block), 1, mmu::pte(frame, true), 0}});
  }
  void unmap(VirtAddr block) {
    channel_.run(
        {cmd::WriteEntries{pde0_of(block), 1, 0, 0}, cmd::InvalidateTlb{block, block_size}});
  }

private:
  static RangeAllocator frames_past_iv_bank(Hal& hal) {
    const Bytes reserved = round_up(Bytes{hal.read(reg::iv_bank_size)}, block_size);
    return {reserved.value, Bytes{hal.read(reg::memory_size)} - reserved, block_size};
  }

  GpuAddr pde0_of(VirtAddr block) const {
    return pde0s_ + mmu::pde0_size * ((block - window_base) / block_size);
  }

  Channel& channel_;
  RangeAllocator frames_;
  GpuAddr pde0s_ = allocate();
};

} // namespace minimal
