#include "firmware/uvm/service/fault_service.h"

namespace laegis::uvm {
namespace {

const Param<Count> batch_size{driver_model,
                              "driver.batch_size",
                              "128",
                              {"1", "65536"},
                              "The most fault entries in one batch."};
const Param<Count> batches_per_wakeup{
    driver_model,
    "driver.batches_per_wakeup",
    "1",
    {"1", "1000"},
    "The most batches before the service thread sleeps again. NVIDIA's driver takes 20."};
const Param<Time> wakeup_delay{driver_model,
                               "driver.wakeup_delay",
                               "85us",
                               {"0ns", "100ms"},
                               "From a fault interrupt to its handler starting. It is true idle."};
const Param<Time> batch_preparation{driver_model,
                                    "driver.batch_preparation",
                                    "85us",
                                    {"0ns", "100ms"},
                                    "Parsing, merging and sorting one batch. It is false idle."};
const Param<Time> entry_preparation{driver_model,
                                    "driver.entry_preparation",
                                    "0ns",
                                    {"0ns", "1ms"},
                                    "What each fault entry of a batch adds to that."};
const FormerValue former_entry_preparation{driver_model, entry_preparation.key(), "0ns"};

} // namespace

FaultService::FaultService(Machine machine, Parts parts)
    : machine_(machine), parts_(parts), queue_(machine.hal, parts.cipher),
      batching_(batching_seam.make(machine.context.config,
                                   {machine.context.config, queue_, parts.space})),
      batch_size_(machine.context.config[batch_size]),
      batches_per_wakeup_(machine.context.config[batches_per_wakeup]),
      wakeup_delay_(machine.context.config[wakeup_delay]),
      batch_preparation_(machine.context.config[batch_preparation]),
      entry_preparation_(machine.context.config[entry_preparation]),
      page_preparation_(machine.context.config[page_preparation]),
      batches_(machine.context.stats.counter("driver.batches")),
      faults_(machine.context.stats.counter("driver.faults")) {
  machine.context.stats.timer("driver.flush_wait_ns", [this] { return queue_.flush_wait(); });
  machine.hal.spawn("fault-service", [this] { run(); });
}

void FaultService::run() {
  for (;;) {
    queue_.wait_for_faults();
    machine_.hal.sleep(wakeup_delay_);
    parts_.lock.lock();
    for (Count batch = 0; batch < batches_per_wakeup_ && service_batch(); ++batch) {}
    parts_.phases.enter(Phase::asleep);
    parts_.lock.unlock();
  }
}

bool FaultService::service_batch() {
  parts_.phases.enter(Phase::fetch);
  const BatchRecord before = time_spent();
  std::vector<FaultEntry> entries = batching_->take(batch_size_);
  const Count fetched = entries.size();
  if (fetched == 0) {
    return false;
  }
  const Count buffered = fetched + batching_->left_over();
  ++batches_;
  faults_ += fetched;

  parts_.phases.enter(Phase::prepare);
  machine_.hal.work(batch_preparation_ + times(entry_preparation_, fetched));
  const SortedBatch batch = sort(std::move(entries));
  parts_.helpers.servicing(forecast(batch));
  Count pages = 0;
  for (const BlockFaults& faults : batch.blocks) {
    pages += service_block(faults);
  }

  parts_.phases.enter(Phase::replay);
  // A flush is about to drop the entries left over, and they will fault again.
  parts_.helpers.expect(forecast(sort(batching_->peek(parts_.helpers.lookahead()))));
  replay(batch);

  const BatchRecord after = time_spent();
  machine_.context.probes.batch({before.start, buffered, fetched, pages, after.fetch - before.fetch,
                                 after.prepare - before.prepare, after.evict - before.evict,
                                 after.transfer - before.transfer, after.replay - before.replay});
  return true;
}

FaultService::SortedBatch FaultService::sort(std::vector<FaultEntry> entries) const {
  std::ranges::sort(entries, {}, &FaultEntry::page);
  SortedBatch batch;
  for (const FaultEntry& entry : entries) {
    batch.raw.entries += 1 + entry.duplicates;
    batch.raw.duplicates += entry.duplicates;
    VaBlock* block = parts_.space.find(entry.page);
    if (block == nullptr || block->residence != MemoryKind::managed) {
      batch.invalid.push_back(entry.page);
      continue;
    }
    if (batch.blocks.empty() || batch.blocks.back().block != block) {
      batch.blocks.push_back({block});
    }
    BlockFaults& faults = batch.blocks.back();
    const Count page = page_in_block(entry.page);
    batch.raw.duplicates += faults.faulted.test(page) ? 1U : 0U;
    faults.faulted.set(page);
    if (entry.access != AccessType::read) {
      faults.written.set(page);
    }
  }
  return batch;
}

Placement FaultService::place(const BlockFaults& faults) const {
  return place_faults(parts_.prefetcher, *faults.block, Processor::gpu, faults.faulted,
                      faults.written);
}

Count FaultService::service_block(const BlockFaults& faults) {
  VaBlock& block = *faults.block;
  const auto [pages, exclusive] = place(faults);
  const PageMask arriving = pages - block.on_gpu;
  if (arriving.none() && (exclusive & block.on_cpu).none()) {
    return 0;
  }
  parts_.phases.enter(Phase::prepare);
  machine_.hal.work(times(page_preparation_, arriving.count()));
  if (!block.chunk) {
    parts_.phases.enter(Phase::evict);
    parts_.migrator.make_room(block);
  }
  parts_.phases.enter(Phase::transfer);
  parts_.migrator.to_gpu(block, pages, exclusive);
  return arriving.count();
}

std::vector<Forecast> FaultService::forecast(const SortedBatch& batch) const {
  std::vector<Forecast> forecasts;
  forecasts.reserve(batch.blocks.size());
  for (const BlockFaults& faults : batch.blocks) {
    forecasts.push_back({faults.block->base, place(faults).pages});
  }
  return forecasts;
}

void FaultService::replay(const SortedBatch& batch) {
  batching_->finish(batch.raw);
  Push push{0};
  parts_.channels.order_after_copies(push);
  if (!batch.invalid.empty()) {
    push.add(cmd::Cancel{batch.invalid.front()});
  }
  push.add(cmd::Replay{});
  parts_.launch.submit(std::move(push));
  parts_.channels.drain_copies();
}

BatchRecord FaultService::time_spent() const {
  const ServicePhases& phases = parts_.phases;
  return {.start = machine_.hal.now(),
          .fetch = phases.spent_in(Phase::fetch),
          .prepare = phases.spent_in(Phase::prepare),
          .evict = phases.spent_in(Phase::evict),
          .transfer = phases.spent_in(Phase::transfer),
          .replay = phases.spent_in(Phase::replay)};
}

} // namespace laegis::uvm
