#include "firmware/uvm/memory/page_tables.h"

#include "models/abi/page_table.h"
#include "models/abi/peers.h"

namespace laegis::uvm {
namespace {

PageMask whole_big_pages(const PageMask& pages) {
  PageMask whole;
  for (const PageRun run : pages.runs()) {
    const Count first = divide_up(run.first, pages_per_big_page) * pages_per_big_page;
    const Count end = run.end() / pages_per_big_page * pages_per_big_page;
    if (first < end) {
      whole |= PageMask{{first, end - first}};
    }
  }
  return whole;
}

GpuAddr chunk_on_peer(const VaBlock& block) {
  return mmu::in_host_aperture(peer::address_in(block.peer->gpu, block.peer->chunk.value()));
}

} // namespace

PageTables::PageTables(Hal& hal, GpuMemory& memory)
    : memory_(memory), root_(memory.take_directory()) {
  hal.write(reg::page_directory, root_.value);
}

void PageTables::add(const VaBlock& block, Push& push) {
  GpuAddr parent = root_;
  for (const BitField level : mmu::upper_levels) {
    const auto [child, is_new] =
        directories_.try_emplace({block.base.value >> level.low, level.low});
    if (is_new) {
      child->second = memory_.take_directory();
      push.add(cmd::WriteEntries{parent + mmu::entry_size * level.get(block.base.value), 1,
                                 mmu::pde(child->second), 0});
    }
    parent = child->second;
  }
  write_pde0(block, 0, 0, push);
}

void PageTables::map(const VaBlock& block, Push& push) const {
  const Leaves all{block.on_gpu - block.on_cpu, block.on_gpu & block.on_cpu};
  const PageMask elsewhere = block.remote | block.peer_mapped;
  if ((block.on_gpu | elsewhere).none()) {
    write_pde0(block, 0, 0, push);
  } else if (block.peer_mapped.count() == pages_per_block) {
    write_pde0(block, mmu::pte(chunk_on_peer(block), true), 0, push);
  } else if (all.writable.count() == pages_per_block || all.read_only.count() == pages_per_block) {
    write_pde0(block, mmu::pte(*block.chunk, all.writable.any()), 0, push);
  } else {
    const Leaves big{whole_big_pages(all.writable), whole_big_pages(all.read_only)};
    const Leaves small{all.writable - big.writable, all.read_only - big.read_only, block.remote,
                       block.peer_mapped};
    std::uint64_t low = 0;
    std::uint64_t high = 0;
    if (block.on_gpu.any()) {
      const GpuAddr table = memory_.big_table_of(*block.chunk);
      write_table(table, pages_per_big_page, block, big, push);
      low = mmu::pde(table);
    }
    if ((small.writable | small.read_only | elsewhere).any()) {
      const GpuAddr table =
          elsewhere.any() ? *block.remote_table : memory_.small_table_of(*block.chunk);
      write_table(table, 1, block, small, push);
      high = mmu::pde(table);
    }
    write_pde0(block, low, high, push);
  }
  push.add(cmd::InvalidateTlb{block.base, block_size});
}

// Any write of a PDE0 would erase the ID, so each one carries it.
void PageTables::write_pde0(const VaBlock& block, std::uint64_t low, std::uint64_t high,
                            Push& push) const {
  const unsigned shift = mmu::upper_levels.back().low;
  const GpuAddr table = directories_.at({block.base.value >> shift, shift});
  push.add(cmd::WriteEntries{table + mmu::pde0_size * mmu::pde0_index.get(block.base.value), 2, low,
                             (high | mmu::Pde0::encode_id(block.id)) - low});
}

void PageTables::write_table(GpuAddr table, Count pages_per_entry, const VaBlock& block,
                             const Leaves& leaves, Push& push) {
  const auto write = [&](PageRun run, std::uint64_t first, Bytes step) {
    push.add(cmd::WriteEntries{table + mmu::entry_size * (run.first / pages_per_entry),
                               run.count / pages_per_entry, first, step.value});
  };
  for (const bool writable : {true, false}) {
    for (const PageRun run : (writable ? leaves.writable : leaves.read_only).runs()) {
      write(run, mmu::pte(block.chunk->page(run.first), writable), page_size * pages_per_entry);
    }
  }
  for (const PageRun run : leaves.remote.runs()) {
    write(run, mmu::pte(mmu::in_host_aperture(block.frames->page(run.first)), true), page_size);
  }
  for (const PageRun run : leaves.on_peer.runs()) {
    write(run, mmu::pte(chunk_on_peer(block).page(run.first), true), page_size);
  }
  const PageMask mapped = leaves.writable | leaves.read_only | leaves.remote | leaves.on_peer;
  for (const PageRun run : (PageMask{{0, pages_per_block}} - mapped).runs()) {
    write(run, 0, 0_B);
  }
}

} // namespace laegis::uvm
