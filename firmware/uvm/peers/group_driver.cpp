#include "firmware/uvm/peers/group_driver.h"

namespace laegis::uvm {

VirtAddr GroupDriver::allocate(Bytes size) {
  peers_.space.lock();
  const VirtAddr base = peers_.add_allocation(size, MemoryKind::managed);
  for (unsigned gpu = 0; gpu < peers_.count; ++gpu) {
    peers_.with(gpu, [&] { peers_.gpus[gpu].parts().migrator.add(peers_.views_of(base, gpu)); });
  }
  peers_.space.unlock();
  return base;
}

void GroupDriver::free(VirtAddr base) {
  peers_.space.lock();
  const std::vector<VaBlock*> blocks = peers_.views_of(base, 0);
  for (unsigned gpu = 0; gpu < peers_.count; ++gpu) {
    peers_.with(gpu, [&] { peers_.gpus[gpu].empty(base); });
  }
  peers_.guess.freed(peers_.gpus.front().parts().space.allocation_of(*blocks.front()));
  for (const VaBlock* block : blocks) {
    peers_.block_locks.erase(block->base);
  }
  for (GpuDriver& gpu : peers_.gpus) {
    gpu.parts().space.free(base);
  }
  peers_.space.unlock();
}

void GroupDriver::cpu_fault(VirtAddr address, AccessType access) {
  GpuDriver& first = peers_.gpus.front();
  first.cpu_fault(address, access);
  if (const VaBlock* block = first.parts().space.find(address);
      block->residence != MemoryKind::managed) {
    // Any GPU's helpers may have sealed it ahead.
    for_each_other_view(*block, [&](VaBlock& view) {
      peers_.with(view.gpu, [&] { peers_.gpus[view.gpu].streams()->cpu_fault(view, address); });
    });
  }
}

void GroupDriver::launch(Count kernel) {
  peers_.guess.launched(peers_.selected, machine_.context.kernels.arguments_of(kernel));
  peers_.gpus[peers_.selected].launch(kernel);
}

void GroupDriver::synchronize() {
  for (GpuDriver& gpu : peers_.gpus) {
    gpu.synchronize();
  }
}

void GroupDriver::advise(VirtAddr first, Bytes size, Advice advice) {
  for (unsigned gpu = 0; gpu < peers_.count; ++gpu) {
    const bool prefers_another = advice == Advice::prefer_gpu && gpu != peers_.selected;
    peers_.gpus[gpu].advise(first, size, prefers_another ? Advice::no_preference : advice);
  }
  if (advice == Advice::prefer_gpu) {
    for (const auto& [view, pages] :
         peers_.gpus[peers_.selected].parts().space.pages_in(first, size)) {
      peers_.guess.used_by(*view);
    }
  }
}

void GroupDriver::prefetch(VirtAddr first, Bytes size, Processor destination) {
  peers_.gpus[peers_.selected].prefetch(first, size, destination);
}

GroupStreams* GroupDriver::streams() {
  if (!streams_) {
    streams_.emplace(machine_, peers_);
  }
  return &*streams_;
}

void GroupDriver::prepare() {
  for (GpuDriver& gpu : peers_.gpus) {
    gpu.prepare();
  }
}

} // namespace laegis::uvm
