#include "firmware/runtime/driver.h"
#include "firmware/uvm/copy/stream_driver.h"
#include "firmware/uvm/service/fault_service.h"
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

class UvmDriver : public Driver {
public:
  explicit UvmDriver(Machine machine)
      : machine_(machine), lock_(machine.hal), cipher_(machine),
        channels_(machine.hal, cipher_, launch_queue_of(machine.context.config)),
        transfer_(
            transfer_seam.make(machine.context.config, {machine, space_, cipher_, channels_})),
        residency_(machine, space_, *transfer_),
        launch_(machine, channels_, cipher_.confidential()),
        migrator_(machine, space_, channels_, launch_, *transfer_), phases_(machine),
        helpers_(machine, phases_, transfer_->stager()),
        service_(machine, {lock_, space_, cipher_, channels_, launch_, residency_, migrator_,
                           phases_, helpers_}),
        cpu_fault_time_(machine.context.config[cpu_fault_time]),
        page_preparation_(machine.context.config[page_preparation]),
        cpu_faults_(machine.context.stats.counter("driver.cpu_faults")) {
    // Every scheme reports this, so that results line up.
    machine.context.stats.counter("driver.key_rotations");
  }

  ~UvmDriver() override {
    for (const auto& [base, block] : space_.blocks()) {
      if (block.frames) {
        machine_.hal.release(*block.frames, page_size * block.pages);
      }
    }
  }

  VirtAddr allocate(Bytes size) override {
    lock_.lock();
    const VirtAddr base = space_.allocate(size);
    migrator_.add(space_.blocks_of(base));
    lock_.unlock();
    return base;
  }

  void free(VirtAddr base) override {
    lock_.lock();
    const std::vector<VaBlock*> blocks = space_.blocks_of(base);
    if (blocks.front()->residence != MemoryKind::managed) {
      streams_->release(blocks);
    } else {
      residency_.freed(blocks);
    }
    migrator_.remove(blocks);
    space_.free(base);
    lock_.unlock();
  }

  void cpu_fault(VirtAddr address, AccessType access) override {
    ++cpu_faults_;
    machine_.hal.work(cpu_fault_time_);
    lock_.lock();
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
    lock_.unlock();
    if (throttled_until) {
      machine_.hal.sleep(std::max(*throttled_until - machine_.hal.now(), Time{}));
    }
  }

  void advise(VirtAddr first, Bytes size, Advice advice) override {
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

  void prefetch(VirtAddr first, Bytes size, Processor destination) override {
    const ScopedStage calling{machine_, Stage::other_call};
    lock_.lock();
    for (const auto& [block, pages] : managed_pages_in(first, size)) {
      const Migration move =
          residency_.migration_of(*block, pages - block->resident_on(destination));
      if (move.pages.none()) {
        continue;
      }
      {
        const ScopedActivity activity{machine_, Activity::driver_work};
        machine_.hal.work(times(page_preparation_, move.pages.count()));
      }
      if (destination == Processor::gpu) {
        migrator_.to_gpu(*block, move.pages, move.exclusive);
      } else {
        migrator_.to_cpu(*block, move.pages, move.exclusive);
      }
    }
    Push barrier = streams_ ? streams_->next_push(Stream{}) : Push{channels_.compute_channel()};
    channels_.order_after_copies(barrier);
    lock_.unlock(); // a full ring waits for a kernel, whose faults need the lock
    streams_ ? streams_->queue(Stream{}, std::move(barrier)) : channels_.submit(std::move(barrier));
  }

  void prepare() override { helpers_.take_head_start(); }

  Streams* streams() override {
    if (!streams_) {
      streams_.emplace(Copier::Parts{machine_, lock_, space_, channels_, *transfer_}, migrator_,
                       helpers_);
    }
    return &*streams_;
  }

  void launch(Count kernel) override {
    if (streams_) {
      streams_->launch(kernel, Stream{});
      return;
    }
    helpers_.launched(machine_.context.kernels.arguments_of(kernel));
    Push push{channels_.compute_channel()};
    push.add(cmd::Launch{kernel});
    channels_.submit(std::move(push));
  }

  void synchronize() override {
    channels_.drain_user_channels();
    helpers_.kernels_ended();
  }

private:
  /// Returns until when the application must wait, if it is throttled.
  std::optional<Time> bring_to_cpu(const BlockFaults& fault) {
    Residency::Decision decision = residency_.decide(fault, Processor::cpu);
    if (!decision.throttled_until) {
      decision.elsewhere.push_back(decision.own);
    }
    for (const auto& [block, pages, exclusive] : decision.elsewhere) {
      const PageMask taken = exclusive & block->on_gpu;
      migrator_.to_cpu(*block, pages, exclusive);
      residency_.note_taken(*block, taken);
    }
    return decision.throttled_until;
  }

  std::vector<std::pair<VaBlock*, PageMask>> managed_pages_in(VirtAddr first, Bytes size) {
    auto found = space_.pages_in(first, size);
    if (!found.empty() && found.front().first->residence != MemoryKind::managed) {
      device_error("driver", "a hint covers memory that is not managed", first.value);
    }
    return found;
  }

  Machine machine_;
  Lock lock_;
  VaSpace space_;
  ControlCipher cipher_;
  Channels channels_;
  std::unique_ptr<Transfer> transfer_;
  Residency residency_;
  WorkLaunch launch_;
  Migrator migrator_;
  ServicePhases phases_;
  Helpers helpers_;
  FaultService service_;
  std::optional<StreamDriver> streams_; // from the first call that needs it
  Time cpu_fault_time_;
  Time page_preparation_;
  Count& cpu_faults_;
};

const Registered uvm_driver_registered = driver_seam.add<UvmDriver>(
    driver_model, "Demand paging after NVIDIA's UVM driver, with seams for its policies.");

} // namespace
} // namespace laegis::uvm
