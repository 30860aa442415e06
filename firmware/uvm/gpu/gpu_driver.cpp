#include "firmware/uvm/gpu/gpu_driver.h"

#include "models/base/util/errors.h"

namespace laegis::uvm {
namespace {

const Param<Time> cpu_fault_time{driver_model,
                                 "driver.cpu_fault",
                                 "5us",
                                 {"0ns", "100ms"},
                                 "The trap and the bookkeeping of one page fault on the CPU."};

const Param<Count> launch_queue{
    driver_model,
    "driver.launch_queue",
    "32",
    {"32", "1024"},
    "Pushes that each of the application's channels holds before a call blocks; a power of two."};

Count launch_queue_of(const Config& config) {
  if (!std::has_single_bit(config[launch_queue])) {
    config.refuse(launch_queue.key(), "must be a power of two");
  }
  return config[launch_queue];
}

bool has_tenants(const Config& config) {
  const auto count = config.entries().find("tenant.count"); // which the platform declares
  return count != config.entries().end() && count->second.value.number > 1;
}

} // namespace

GpuDriver::GpuDriver(Machine machine, const MakeCoherence& make_coherence)
    : machine_(machine), lock_(machine.hal, make_coherence != nullptr),
      coherence_(make_coherence ? make_coherence(lock_) : std::make_unique<Coherence>(lock_)),
      cipher_(machine), channels_(machine.hal, cipher_, launch_queue_of(machine.context.config)),
      transfer_(transfer_seam.make(machine.context.config, {machine, space_, cipher_, channels_})),
      residency_(machine, space_, *transfer_), launch_(machine, channels_, cipher_.confidential()),
      migrator_(machine, space_, channels_, launch_, *transfer_, *coherence_), phases_(machine),
      helpers_(machine, phases_, transfer_->stager()),
      service_(machine, {*coherence_, space_, cipher_, channels_, launch_, residency_, migrator_,
                         phases_, helpers_}),
      cpu_fault_time_(machine.context.config[cpu_fault_time]),
      page_preparation_(machine.context.config[page_preparation]),
      cpu_faults_(machine.context.stats.counter("driver.cpu_faults")) {
  const Config& config = machine.context.config;
  if (transfer_->shares_domain() && (make_coherence || has_tenants(config))) {
    config.refuse(
        "driver.transfer.model",
        "gives a GPU the key of a TD's memory, which is modelled for one GPU and one tenant");
  }
  // Every scheme reports this, so that results line up.
  machine.context.stats.counter("driver.key_rotations");
}

GpuDriver::~GpuDriver() {
  for (const auto& [base, block] : space_.blocks()) {
    if (block.frames && block.gpu == 0) {
      machine_.hal.release(*block.frames, page_size * block.pages);
    }
  }
}

VirtAddr GpuDriver::allocate(Bytes size) {
  lock_.lock();
  const VirtAddr base = space_.allocate(size);
  migrator_.add(space_.blocks_of(base));
  lock_.unlock();
  return base;
}

void GpuDriver::free(VirtAddr base) {
  lock_.lock();
  empty(base);
  space_.free(base);
  lock_.unlock();
}

void GpuDriver::empty(VirtAddr base) {
  const std::vector<VaBlock*> blocks = space_.blocks_of(base);
  if (blocks.front()->residence != MemoryKind::managed) {
    streams_->release(blocks);
  } else {
    residency_.freed(blocks);
  }
  migrator_.remove(blocks);
}

void GpuDriver::cpu_fault(VirtAddr address, AccessType access) {
  ++cpu_faults_;
  machine_.hal.work(cpu_fault_time_);
  coherence_->begin();
  VaBlock* block = space_.find(address);
  if (block == nullptr) {
    device_error("driver", "the application touched memory that is not allocated", address.value);
  }
  std::optional<Time> throttled_until;
  if (block->residence == MemoryKind::managed) {
    const PageMask page = PageMask::single(page_in_block(address));
    throttled_until =
        bring_to_cpu({block, page, access == AccessType::read ? PageMask{} : page, 1});
  } else {
    streams_->cpu_fault(*block, address);
  }
  coherence_->end();
  if (throttled_until) {
    machine_.hal.sleep(std::max(*throttled_until - machine_.hal.now(), Time{}));
  }
}

void GpuDriver::advise(VirtAddr first, Bytes size, Advice advice) {
  lock_.lock();
  for (const auto& [block, pages] : managed_pages_in(first, size)) {
    switch (advice) {
    case Advice::read_mostly: block->read_mostly |= pages; break;
    case Advice::not_read_mostly: block->read_mostly -= pages; break;
    case Advice::prefer_cpu: block->preferred = Processor::cpu; break;
    case Advice::prefer_gpu: block->preferred = Processor::gpu; break;
    case Advice::no_preference: block->preferred.reset(); break;
    case Advice::not_confidential: block->confidential &= block->frames || block->chunk; break;
    }
  }
  lock_.unlock();
}

void GpuDriver::prefetch(VirtAddr first, Bytes size, Processor destination) {
  const ScopedStage calling{machine_, Stage::other_call};
  coherence_->begin();
  for (const auto& [block, pages] : managed_pages_in(first, size)) {
    const Migration move = residency_.migration_of(*block, pages - block->resident_on(destination));
    if (move.pages.none()) {
      continue;
    }
    {
      const ScopedActivity activity{machine_, Activity::driver_work};
      machine_.hal.work(times(page_preparation_, move.pages.count()));
    }
    const bool is_to_gpu = destination == Processor::gpu;
    coherence_->migrate(move,
                        is_to_gpu ? Coherence::Reason::prefetch_to_gpu : Coherence::Reason::to_cpu,
                        [&](const Migration& rest) {
                          is_to_gpu ? migrator_.to_gpu(*rest.block, rest.pages, rest.exclusive)
                                    : migrator_.to_cpu(*rest.block, rest.pages, rest.exclusive);
                        });
  }
  Push barrier = streams_ ? streams_->next_push(Stream{}) : Push{channels_.compute_channel()};
  coherence_->use_channels([&] { channels_.order_after_copies(barrier); });
  coherence_->end(); // a full ring waits for a kernel, whose faults need the lock
  streams_ ? streams_->queue(Stream{}, std::move(barrier)) : channels_.submit(std::move(barrier));
}

StreamDriver* GpuDriver::streams() {
  if (!streams_) {
    streams_.emplace(Copier::Parts{machine_, lock_, space_, channels_, *transfer_}, migrator_,
                     helpers_);
  }
  return &*streams_;
}

void GpuDriver::launch(Count kernel) {
  if (streams_) {
    streams_->launch(kernel, Stream{});
    return;
  }
  helpers_.launched(machine_.context.kernels.arguments_of(kernel));
  Push push{channels_.compute_channel()};
  push.add(cmd::Launch{kernel});
  channels_.submit(std::move(push));
}

void GpuDriver::synchronize() {
  channels_.drain_user_channels();
  helpers_.kernels_ended();
}

std::optional<Time> GpuDriver::bring_to_cpu(const BlockFaults& fault) {
  Residency::Decision decision = residency_.decide(fault, Processor::cpu);
  if (!decision.throttled_until) {
    decision.elsewhere.push_back(decision.own);
  }
  for (const Migration& migration : decision.elsewhere) {
    coherence_->migrate(migration, Coherence::Reason::to_cpu, [&](const Migration& rest) {
      const PageMask taken = rest.exclusive & rest.block->on_gpu;
      migrator_.to_cpu(*rest.block, rest.pages, rest.exclusive);
      residency_.note_taken(*rest.block, taken);
    });
  }
  return decision.throttled_until;
}

std::vector<std::pair<VaBlock*, PageMask>> GpuDriver::managed_pages_in(VirtAddr first, Bytes size) {
  auto found = space_.pages_in(first, size);
  if (!found.empty() && found.front().first->residence != MemoryKind::managed) {
    device_error("driver", "a hint covers memory that is not managed", first.value);
  }
  return found;
}

} // namespace laegis::uvm
