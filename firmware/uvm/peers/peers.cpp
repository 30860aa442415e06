#include "firmware/uvm/peers/peers.h"

#include "firmware/uvm/peers/peer_coherence.h"
#include "models/abi/peers.h"

namespace laegis::uvm {

Peers::Peers(Machine machine)
    : hal(machine.hal), count(machine.gpu_count()), space(hal), unreplayed(count),
      guess(machine.context.config, gpus) {
  const auto protection = static_cast<peer::Protection>(hal.read(reg::peer_link));
  has_link = protection != peer::Protection::no_link;
  // Hopper's driver never copies managed pages between peers under CC, even in a protected group.
  migrates_directly =
      protection == peer::Protection::sealed || (has_link && hal.read(reg::confidential) == 0);
  for (unsigned gpu = 0; gpu < count; ++gpu) {
    gpus.emplace_back(machine.gpu(gpu), [&](Lock& lock) {
      return std::make_unique<PeerCoherence>(*this, gpu, lock);
    });
    for (const char* name : {"driver.pages_from_peers", "driver.pages_peer_mapped"}) {
      machine.gpu(gpu).context.stats.counter(name);
    }
  }
}

VirtAddr Peers::add_allocation(Bytes size, MemoryKind memory_kind) {
  VirtAddr base;
  for (unsigned gpu = 0; gpu < count; ++gpu) { // each gives the same address
    base = gpus[gpu].parts().space.allocate(size, memory_kind,
                                            memory_kind == MemoryKind::device && gpu != selected);
  }
  for (unsigned gpu = 0; gpu < count; ++gpu) {
    VaSpace& next = gpus[(gpu + 1) % count].parts().space;
    for (VaBlock* view : views_of(base, gpu)) {
      view->gpu = gpu;
      view->next_view = next.find(view->base);
    }
  }
  guess.allocated(views_of(base, selected));
  return base;
}

void Peers::with(unsigned gpu, const std::function<void()>& action) {
  Lock& lock = gpus[gpu].parts().lock;
  lock.lock();
  action();
  lock.unlock();
}

} // namespace laegis::uvm
