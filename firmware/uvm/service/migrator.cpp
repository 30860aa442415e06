#include "firmware/uvm/service/migrator.h"

#include "models/abi/peers.h"
#include "models/base/util/errors.h"

#include <fmt/format.h>

namespace laegis::uvm {

Migrator::Migrator(Machine machine, VaSpace& space, Channels& channels, WorkLaunch& launch,
                   Transfer& transfer, Coherence& coherence)
    : machine_(machine), space_(space), channels_(channels), launch_(launch), transfer_(transfer),
      coherence_(coherence), memory_(machine, coherence.gpus()), tables_(machine.hal, memory_),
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
    const bool is_mapped = block->chunk || block->remote_table || block->peer_mapped.any();
    block->on_cpu = block->on_gpu = block->remote = block->peer_mapped = {};
    share_host_state(*block);
    transfer_.host_copy_changed(*block, block->all());
    map_for_cpu(machine_.hal, *block);
    if (is_mapped) {
      Push push{channels_.channel_of(block->id)};
      tables_.map(*block, push);
      channels_.submit(std::move(push));
    }
  }
  channels_.drain_copies(); // nothing may be reused while a transfer can still reach it
  discard_emptied_frames();
  for (VaBlock* block : blocks) {
    release_chunk(*block);
    if (block->remote_table) {
      memory_.free_table(*block->remote_table);
    }
    // They are shared, and the last GPU's view is the last to be removed.
    if (block->frames && block->gpu + 1 == coherence_.gpus()) {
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
  if (coherence_.unmap_from_peers(*victim)) {
    return;
  }
  const PageMask resident = victim->on_gpu;
  ++evictions_;
  machine_.log("driver.eviction", LogLevel::info, [&] {
    return fmt::format("evict block={:#x} pages={} for={:#x}", victim->base.value, resident.count(),
                       block.base.value);
  });
  to_cpu(*victim, resident, resident, Transfer::Cause::eviction);
}

void Migrator::make_table(VaBlock& block) {
  while (!block.remote_table && !(block.remote_table = memory_.take_table())) {
    evict_for(block);
  }
}

Fence Migrator::remap(const VaBlock& block) {
  Push push{channels_.channel_of(block.id)};
  tables_.map(block, push);
  return launch_.submit(std::move(push));
}

void Migrator::map_remotely(VaBlock& block, const PageMask& pages) {
  make_table(block);
  if (const PageMask untouched = pages - block.on_cpu; untouched.any()) {
    to_cpu(block, untouched, untouched);
  }
  machine_.log("driver.migration", LogLevel::debug, [&] {
    return fmt::format("map remotely block={:#x} pages={}", block.base.value, pages.count());
  });
  block.remote |= pages;
  remap(block);
  pages_remote_ += pages.count();
}

// The GPU must have stopped writing to the frames before they are read.
void Migrator::unmap_remote(VaBlock& block, const PageMask& pages) {
  if ((block.remote & pages).any()) {
    block.remote -= pages;
    channels_.wait(remap(block));
  }
}

void Migrator::map_on_peer(VaBlock& block, const VaBlock& owner, const PageMask& pages) {
  block.peer = &owner;
  block.peer_mapped |= pages;
  remap(block);
  machine_.context.stats.counter("driver.pages_peer_mapped") += pages.count();
}

void Migrator::unmap_on_peer(VaBlock& block, const PageMask& pages) {
  if ((block.peer_mapped & pages).any()) {
    block.peer_mapped -= pages;
    channels_.wait(remap(block));
  }
  // Only now, so that whoever sees no peer need not wait for this GPU.
  block.peer = block.peer_mapped.any() ? block.peer : nullptr;
}

void Migrator::give_to_peer(VaBlock& block, const VaBlock& taker, const PageMask& pages) {
  log(block, "gpu" + std::to_string(taker.gpu), pages, {});
  block.on_gpu -= pages;
  Push push{channels_.channel_of(block.id)};
  tables_.map(block, push);
  for (const PageRun run : pages.runs()) {
    push.add(cmd::CopyToHost{
        page_copy(block, run, peer::address_in(taker.gpu, taker.chunk.value().page(run.first)))});
  }
  channels_.wait(launch_.submit(std::move(push)));
  if (block.on_gpu.none()) {
    release_chunk(block);
  }
}

void Migrator::take_from_peer(VaBlock& taker, const PageMask& pages) {
  taker.on_gpu |= pages;
  remap(taker);
  eviction_->migrated(taker);
  machine_.context.stats.counter("driver.pages_from_peers") += pages.count();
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
  discard_emptied_frames();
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
  share_host_state(block);
  coherence_.host_copy_changed(block, invalidated);
  map_for_cpu(machine_.hal, block);

  if (copied.any()) {
    push = send(block, copied, std::move(push));
  }
  transfer_.host_copy_changed(block, invalidated);
  for (const PageRun run : untouched.runs()) {
    push.add(cmd::Zero{block.chunk->page(run.first), run.count});
  }
  tables_.map(block, push);
  ++block.uploads;
  uploads_.emplace_back(&block, launch_.submit(std::move(push)));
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
  give_frames(block);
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
  block.inbound = arriving;
  share_host_state(block);
  if (gpu_changes) {
    Push push{channels_.channel_of(block.id)};
    tables_.map(block, push);
    transfer_.to_cpu(block, copied, cause, push);
    channels_.wait(launch_.submit(std::move(push)));
  }
  hal.synchronize();
  block.inbound = {};
  transfer_.host_copy_changed(block, arriving | (pages & exclusive));
  coherence_.host_copy_changed(block, arriving);
  map_for_cpu(hal, block);
  if (block.on_gpu.none()) {
    if (block.chunk && cause != Transfer::Cause::eviction) { // or it is used again at once
      hal.discard_on_gpu(*block.chunk, pages_per_block);
    }
    release_chunk(block);
  }
  block.held = false;
  pages_d2h_ += copied.count();
}

// It looks only at what has been polled already, so that it moves no time.
void Migrator::discard_emptied_frames() {
  for (; !uploads_.empty() && channels_.has_completed(uploads_.front().second);
       uploads_.pop_front()) {
    VaBlock& block = *uploads_.front().first;
    bool is_in_use = --block.uploads > 0 || block.held || block.on_cpu.any();
    for_each_other_view(block, [&](const VaBlock& view) {
      is_in_use = is_in_use || view.uploads > 0 || view.held;
    });
    if (block.frames && !is_in_use) {
      machine_.hal.discard(*block.frames, block.pages);
    }
  }
}

void Migrator::give_frames(VaBlock& block) {
  if (block.frames) {
    return;
  }
  const HostAddr frames = transfer_.allocate_frames(machine_.hal, block);
  if (block.frames) { // another GPU's thread was quicker
    machine_.hal.release(frames, page_size * block.pages);
  } else {
    block.frames = frames;
    share_host_state(block);
  }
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
