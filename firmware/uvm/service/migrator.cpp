#include "firmware/uvm/service/migrator.h"

#include "models/base/util/errors.h"

#include <fmt/format.h>

namespace laegis::uvm {

Migrator::Migrator(Machine machine, VaSpace& space, Channels& channels, WorkLaunch& launch,
                   Transfer& transfer)
    : machine_(machine), space_(space), channels_(channels), launch_(launch), transfer_(transfer),
      memory_(machine), tables_(machine.hal, memory_),
      eviction_(eviction_seam.make(machine.context.config, machine.context)),
      pushes_(pushes_seam.make(machine.context.config, machine.context)),
      pages_remote_(machine.context.stats.counter("driver.pages_remote")),
      pages_h2d_(machine.context.stats.counter("driver.pages_h2d")),
      pages_d2h_(machine.context.stats.counter("driver.pages_d2h")),
      pages_zeroed_(machine.context.stats.counter("driver.pages_zeroed")),
      evictions_(machine.context.stats.counter("driver.evictions")) {}

void Migrator::add(const std::vector<VaBlock*>& blocks) {
  constexpr std::size_t blocks_per_push = 1024;
  for (std::size_t first = 0; first < blocks.size(); first += blocks_per_push) {
    Push push{0};
    for (std::size_t i = first; i < std::min(blocks.size(), first + blocks_per_push); ++i) {
      tables_.add(*blocks[i], push);
    }
    channels_.submit(std::move(push));
  }
  channels_.drain_copies();
}

void Migrator::pin_on_gpu(const std::vector<VaBlock*>& blocks) {
  if (const Count needed = space_.blocks_in(MemoryKind::device);
      needed > memory_.room_for_device_memory()) {
    machine_.context.config.refuse("hbm.capacity", "is too small for the workload's " +
                                                       to_text(block_size * needed) +
                                                       " of device memory");
  }
  constexpr std::size_t blocks_per_push = 256;
  for (std::size_t first = 0; first < blocks.size(); first += blocks_per_push) {
    Push push{0};
    for (std::size_t i = first; i < std::min(blocks.size(), first + blocks_per_push); ++i) {
      VaBlock& block = *blocks[i];
      make_room(block);
      block.on_gpu = block.all();
      transfer_.chunk_given(block, push);
      tables_.add(block, push);
      push.add(cmd::Zero{*block.chunk, block.pages});
      tables_.map(block, push);
    }
    channels_.submit(std::move(push));
  }
  channels_.drain_copies();
}

void Migrator::remove(const std::vector<VaBlock*>& blocks) {
  for (VaBlock* block : blocks) {
    transfer_.settle(*block);
    block->on_cpu = block->on_gpu = block->remote = {};
    transfer_.host_copy_changed(*block, block->all());
    map_for_cpu(machine_.hal, *block);
    if (block->chunk || block->remote_table) {
      Push push{channels_.channel_of(block->id)};
      tables_.map(*block, push);
      channels_.submit(std::move(push));
    }
  }
  channels_.drain_copies(); // nothing may be reused while a transfer can still reach it
  for (VaBlock* block : blocks) {
    release_chunk(*block);
    if (block->remote_table) {
      memory_.free_table(*block->remote_table);
    }
    if (block->frames) {
      machine_.hal.release(*block->frames, page_size * block->pages);
      block->frames.reset();
    }
  }
}

void Migrator::make_room(VaBlock& block) {
  while (!block.chunk) {
    block.chunk = memory_.take_chunk(space_.footprint(), space_.blocks_in(MemoryKind::device));
    if (!block.chunk) {
      evict_for(block);
    }
  }
}

void Migrator::evict_for(const VaBlock& block) {
  VaBlock* victim = eviction_->victim();
  if (victim == nullptr || !victim->chunk) {
    throw RunError({Status::stalled, "driver",
                    "the block waits for GPU memory, and nothing can be evicted",
                    block.base.value});
  }
  const PageMask resident = victim->on_gpu;
  ++evictions_;
  machine_.log("driver.eviction", LogLevel::info, [&] {
    return fmt::format("evict block={:#x} pages={} for={:#x}", victim->base.value, resident.count(),
                       block.base.value);
  });
  to_cpu(*victim, resident, resident, Transfer::Cause::eviction);
}

void Migrator::map_remotely(VaBlock& block, const PageMask& pages) {
  while (!block.remote_table && !(block.remote_table = memory_.take_table())) {
    evict_for(block);
  }
  if (const PageMask untouched = pages - block.on_cpu; untouched.any()) {
    to_cpu(block, untouched, untouched);
  }
  machine_.log("driver.migration", LogLevel::debug, [&] {
    return fmt::format("map remotely block={:#x} pages={}", block.base.value, pages.count());
  });
  block.remote |= pages;
  Push push{channels_.channel_of(block.id)};
  tables_.map(block, push);
  launch_.submit(std::move(push));
  pages_remote_ += pages.count();
}

// The GPU must have stopped writing to the frames before they are read.
void Migrator::unmap_remote(VaBlock& block, const PageMask& pages) {
  if ((block.remote & pages).any()) {
    block.remote -= pages;
    Push push{channels_.channel_of(block.id)};
    tables_.map(block, push);
    channels_.wait(launch_.submit(std::move(push)));
  }
}

// Returns the last push, which is still open.
Push Migrator::send(VaBlock& block, PageMask pages, Push push) {
  for (const PageMask& wanted : pushes_->split(block, pages)) {
    if (const PageMask part = wanted.widened_to(transfer_.unit()) & pages; part.any()) {
      transfer_.to_gpu(block, part, push);
      launch_.submit(std::exchange(push, Push{push.channel()}));
      pages -= part;
    }
  }
  if (pages.any()) {
    transfer_.to_gpu(block, pages, push);
  }
  return push;
}

void Migrator::to_gpu(VaBlock& block, const PageMask& pages, const PageMask& exclusive) {
  unmap_remote(block, pages);
  make_room(block);
  transfer_.settle(block);
  machine_.hal.synchronize();
  block.held = true;
  const PageMask copied = (pages - block.on_gpu) & block.on_cpu;
  const PageMask untouched = pages - block.on_gpu - block.on_cpu;
  const PageMask invalidated = block.on_cpu & exclusive;
  log(block, "gpu", copied, untouched);

  Push push{channels_.channel_of(block.id)};
  if (block.on_gpu.none()) {
    transfer_.chunk_given(block, push);
  }

  // The application loses write access before the first page is read.
  block.on_gpu |= pages;
  block.on_cpu -= exclusive;
  map_for_cpu(machine_.hal, block);

  if (copied.any()) {
    push = send(block, copied, std::move(push));
  }
  transfer_.host_copy_changed(block, invalidated);
  for (const PageRun run : untouched.runs()) {
    push.add(cmd::Zero{block.chunk->page(run.first), run.count});
  }
  tables_.map(block, push);
  launch_.submit(std::move(push));
  map_for_cpu(machine_.hal, block); // an advance may have lifted write protection
  block.held = false;

  eviction_->migrated(block);
  pages_h2d_ += copied.count();
  pages_zeroed_ += untouched.count();
}

void Migrator::to_cpu(VaBlock& block, const PageMask& pages, const PageMask& exclusive,
                      Transfer::Cause cause) {
  Hal& hal = machine_.hal;
  transfer_.settle(block);
  hal.synchronize();
  block.held = true;
  if (!block.frames) {
    block.frames = transfer_.allocate_frames(hal, block);
  }
  const PageMask arriving = pages - block.on_cpu;
  const PageMask copied = arriving & block.on_gpu;
  log(block, "cpu", copied, arriving - copied);
  for (const PageRun run : (arriving - copied).runs()) {
    hal.zero_pages(block.frames->page(run.first), run.count);
  }

  // The GPU loses write access before the first page is read.
  const bool gpu_changes = copied.any() || (block.on_gpu & exclusive).any();
  block.on_gpu -= exclusive;
  block.on_cpu |= pages;
  if (gpu_changes) {
    Push push{channels_.channel_of(block.id)};
    tables_.map(block, push);
    transfer_.to_cpu(block, copied, cause, push);
    channels_.wait(launch_.submit(std::move(push)));
  }
  hal.synchronize();
  transfer_.host_copy_changed(block, arriving | (pages & exclusive));
  map_for_cpu(hal, block);
  if (block.on_gpu.none()) {
    release_chunk(block);
  }
  block.held = false;
  pages_d2h_ += copied.count();
}

void Migrator::log(const VaBlock& block, std::string_view destination, const PageMask& copied,
                   const PageMask& zeroed) const {
  machine_.log("driver.migration", LogLevel::debug, [&] {
    return fmt::format("migrate to={} block={:#x} id={} copied={} zeroed={}", destination,
                       block.base.value, index_of(block.id), copied.count(), zeroed.count());
  });
}

void Migrator::release_chunk(VaBlock& block) {
  if (block.chunk) {
    memory_.free_chunk(*block.chunk);
    block.chunk.reset();
    if (block.residence == MemoryKind::managed) {
      eviction_->released(block);
    }
  }
}

} // namespace laegis::uvm
