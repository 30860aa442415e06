#pragma once

#include "firmware/uvm/core/channels.h"
#include "firmware/uvm/core/va_block.h"
#include "firmware/uvm/memory/gpu_memory.h"

namespace laegis::uvm {

/// Writes the GPU's page tables, which lie in HBM, by commands.
class PageTables {
public:
  PageTables(Hal& hal, GpuMemory& memory);

  /// Adds the directories down to a new block's PDE0, and puts the block's ID there.
  void add(const VaBlock& block, Push& push);

  /// Maps what the block has on the GPU, its remote pages, those on a peer, and nothing else,
  /// with the largest pages that fit.
  void map(const VaBlock& block, Push& push) const;

private:
  /// The pages of a block that one leaf table maps.
  struct Leaves {
    PageMask writable;
    PageMask read_only;
    PageMask remote{};
    PageMask on_peer{};
  };

  void write_pde0(const VaBlock& block, std::uint64_t low, std::uint64_t high, Push& push) const;
  static void write_table(GpuAddr table, Count pages_per_entry, const VaBlock& block,
                          const Leaves& leaves, Push& push);

  GpuMemory& memory_;
  GpuAddr root_;
  /// By the address bits that lead to each, and their lowest bit.
  std::map<std::pair<std::uint64_t, unsigned>, GpuAddr> directories_;
};

} // namespace laegis::uvm
