#include "firmware/uvm/peers/peer_coherence.h"

namespace laegis::uvm {

void PeerCoherence::with_both(const VaBlock& one, const VaBlock& other,
                              const std::function<void()>& action) {
  with(one.gpu < other.gpu ? one : other, [&] { with(one.gpu < other.gpu ? other : one, action); });
}

void PeerCoherence::migrate(const Migration& migration, Reason reason, const Step& rest) {
  VaBlock& block = *migration.block;
  const bool is_to_gpu = reason == Reason::gpu_fault || reason == Reason::prefetch_to_gpu;
  Lock& block_lock = peers_.lock_of(block);
  block_lock.lock();
  Migration left = migration;
  if (reason == Reason::gpu_fault && peers_.has_link) {
    const PageMask mapped = map_where_preferred(block, left.pages);
    left = {&block, left.pages - mapped, left.exclusive - mapped};
  }
  unmap_mappers_of(block, is_to_gpu ? PageMask{} : left.pages);
  for_each_other_view(block, [&](VaBlock& view) {
    unmap_mappers_of(view, left.pages);
    if (is_to_gpu && peers_.migrates_directly) {
      copy_from(view, block, left.exclusive, reason);
    }
    return_to_cpu(view, left, reason == Reason::remote_mapping);
  });

  use_channels([&] {
    if (!is_to_gpu) {
      let_faults_finish(block, left.pages);
    }
    if (!is_to_gpu || (left.pages - block.on_gpu).any() || (left.exclusive & block.on_cpu).any()) {
      rest(left);
      note_arrival(block, left.pages, reason);
    }
    if (!is_to_gpu) { // these may now be written where they lie
      host_copy_changed(block, left.exclusive);
      map_for_cpu(peers_.hal, block);
    }
  });
  if (is_to_gpu && left.pages.any()) {
    peers_.guess.used_by(block);
  }
  block_lock.unlock();
}

PageMask PeerCoherence::map_where_preferred(VaBlock& block, const PageMask& pages) {
  VaBlock* owner = nullptr;
  for_each_other_view(
      block, [&](VaBlock& view) { owner = view.preferred == Processor::gpu ? &view : owner; });
  const auto mappable = [&] {
    return (pages & owner->on_gpu) - block.on_cpu -
           block.read_mostly.widened_to(parts_of(block).transfer.unit());
  };
  if (owner == nullptr || mappable().none()) {
    return {};
  }
  Migrator& migrator = parts_of(block).migrator;
  use_channels([&] {
    migrator.unmap_on_peer(block, block.peer != owner ? block.all() : PageMask{});
    migrator.make_table(block);
  });
  PageMask mapped;
  with_both(block, *owner, [&] {
    Channels& channels = parts_of(*owner).channels;
    channels.drain(channels.channel_of(owner->id)); // the pages may still be on their way there
    mapped = mappable();
    if ((mapped - block.peer_mapped).any()) {
      migrator.map_on_peer(block, *owner, mapped);
      note_arrival(block, mapped, Reason::gpu_fault);
    }
  });
  return mapped;
}

void PeerCoherence::unmap_mappers_of(const VaBlock& owner, const PageMask& pages) {
  for_each_other_view(owner, [&](VaBlock& view) {
    if (view.peer == &owner && pages.any()) {
      with(view, [&] {
        const PageMask leaving = view.peer == &owner ? pages & view.peer_mapped : PageMask{};
        let_faults_finish(view, leaving);
        parts_of(view).migrator.unmap_on_peer(view, leaving);
      });
    }
  });
}

void PeerCoherence::copy_from(VaBlock& owner, VaBlock& block, const PageMask& pages,
                              Reason reason) {
  const auto only_there = [&] { return (pages & owner.on_gpu) - block.on_cpu; };
  Migrator& migrator = parts_of(block).migrator;
  // An eviction on either side may come between the two steps.
  while (only_there().any()) {
    use_channels([&] { migrator.make_room(block); });
    with_both(block, owner, [&] {
      let_faults_finish(owner, only_there());
      if (const PageMask moving = only_there(); moving.any() && block.chunk) {
        parts_of(owner).migrator.give_to_peer(owner, block, moving);
        migrator.take_from_peer(block, moving);
        note_arrival(block, moving, reason);
      }
    });
  }
}

void PeerCoherence::return_to_cpu(VaBlock& view, const Migration& migration, bool keeps_remote) {
  const PageMask& pages = migration.pages;
  const auto in_the_way = [&] {
    return view.on_gpu & (migration.exclusive | (migration.pages - view.on_cpu));
  };
  const PageMask remote = keeps_remote ? PageMask{} : pages & view.remote;
  if (!view.held && (in_the_way() | remote | (view.in_transit & pages)).none()) {
    return;
  }
  const GpuDriver::Parts parts = parts_of(view);
  with(view, [&] {
    let_faults_finish(view, in_the_way() | remote);
    parts.transfer.settle(view);
    parts.migrator.unmap_remote(view, remote);
    if (const PageMask leaving = in_the_way(); leaving.any()) {
      parts.migrator.to_cpu(view, leaving, leaving & migration.exclusive);
    }
  });
}

// Else GPUs could pass a page round for ever, and none get to use it.
void PeerCoherence::let_faults_finish(const VaBlock& view, const PageMask& pages) {
  if (pages.none()) {
    return;
  }
  const GpuDriver::Parts parts = parts_of(view);
  Peers::Unreplayed& unreplayed = peers_.unreplayed[view.gpu];
  if (const auto found = unreplayed.pages.find(view.base);
      found != unreplayed.pages.end() && (found->second & pages).any()) {
    Push push{0};
    parts.channels.order_after_copies(push);
    push.add(cmd::Replay{});
    unreplayed = {{}, parts.launch.submit(std::move(push))};
  }
  parts.channels.wait(unreplayed.last_replay);
}

void PeerCoherence::note_arrival(const VaBlock& block, const PageMask& pages, Reason reason) {
  if (reason == Reason::gpu_fault || reason == Reason::remote_mapping) {
    peers_.unreplayed[gpu_].pages[block.base] |= pages;
  }
}

bool PeerCoherence::unmap_from_peers(VaBlock& victim) {
  bool is_mapped = false;
  for_each_other_view(victim,
                      [&](const VaBlock& view) { is_mapped = is_mapped || view.peer == &victim; });
  if (is_mapped) {
    lock_.unlock();
    unmap_mappers_of(victim, victim.all());
    lock_.lock();
  }
  return is_mapped;
}

void PeerCoherence::host_copy_changed(const VaBlock& block, const PageMask& pages) {
  if (pages.any()) {
    for_each_other_view(
        block, [&](VaBlock& view) { parts_of(view).transfer.host_copy_changed(view, pages); });
  }
}

} // namespace laegis::uvm
