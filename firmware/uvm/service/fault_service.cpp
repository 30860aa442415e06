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
      ordering_(ordering_seam.make(machine.context.config, machine.context)),
      replays_(replay_seam.make(machine.context.config, machine.context)),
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
    parts_.coherence.begin();
    for (Count batch = 0; batch < batches_per_wakeup_ && service_batch(); ++batch) {}
    if (owes_replay_) {
      replay();
    }
    drain_copies();
    parts_.phases.enter(Phase::asleep);
    parts_.coherence.end();
  }
}

bool FaultService::service_batch() {
  parts_.phases.enter(Phase::fetch);
  const BatchRecord before = time_spent();
  const std::vector<FaultEntry> entries = batching_->take(batch_size_);
  const Count fetched = entries.size();
  if (fetched == 0) {
    return false;
  }
  const Count buffered = fetched + batching_->left_over();
  ++batches_;
  faults_ += fetched;

  parts_.phases.enter(Phase::prepare);
  machine_.hal.work(batch_preparation_ + times(entry_preparation_, fetched));
  GroupedBatch batch = group(entries);
  owes_replay_ = true;
  to_cancel_ = to_cancel_ ? to_cancel_ : batch.invalid;
  ordering_->order(batch.blocks);
  parts_.helpers.servicing(forecast(batch.blocks));
  Count pages = 0;
  for (const BlockFaults& faults : batch.blocks) {
    pages += service_block(faults);
  }

  end_batch(batch, pages);

  const BatchRecord after = time_spent();
  machine_.context.probes.batch({before.start, buffered, fetched, pages, after.fetch - before.fetch,
                                 after.prepare - before.prepare, after.evict - before.evict,
                                 after.transfer - before.transfer, after.replay - before.replay});
  return true;
}

FaultService::GroupedBatch FaultService::group(const std::vector<FaultEntry>& entries) {
  GroupedBatch batch;
  places_.clear();
  for (const FaultEntry& entry : entries) {
    batch.raw.entries += 1 + entry.duplicates;
    batch.raw.duplicates += entry.duplicates;
    VaBlock* block = parts_.space.find(entry.page);
    if (block == nullptr || block->residence != MemoryKind::managed) {
      batch.invalid = std::min(entry.page, batch.invalid.value_or(entry.page));
      continue;
    }
    std::size_t& place = places_[block->base.value];
    if (place == 0) {
      batch.blocks.push_back({block});
      place = batch.blocks.size();
    }
    BlockFaults& faults = batch.blocks[place - 1];
    const Count page = page_in_block(entry.page);
    batch.raw.duplicates += faults.faulted.test(page) ? 1U : 0U;
    faults.entries += 1 + entry.duplicates;
    faults.faulted.set(page);
    if (entry.access != AccessType::read) {
      faults.written.set(page);
    }
  }
  return batch;
}

Count FaultService::service_block(const BlockFaults& faults) {
  const Residency::Decision decision = parts_.residency.decide(faults, Processor::gpu);
  Count pages = 0;
  // The faulting block goes last, so that a prefetch cannot evict the pages that faulted.
  for (const Migration& migration : decision.elsewhere) {
    pages += migrate(migration);
  }
  if (decision.remote.any()) {
    parts_.phases.enter(Phase::prepare);
    machine_.hal.work(times(page_preparation_, decision.remote.count()));
    parts_.phases.enter(Phase::transfer);
    parts_.coherence.migrate({faults.block, decision.remote, decision.remote},
                             Coherence::Reason::remote_mapping, [&](const Migration& rest) {
                               parts_.migrator.map_remotely(*rest.block,
                                                            rest.pages - rest.block->on_gpu);
                             });
  }
  pages += migrate(decision.own);
  owes_replay_ = true;
  if (replays_->after_block(faults)) {
    replay();
  }
  return pages;
}

Count FaultService::migrate(const Migration& migration) {
  VaBlock& block = *migration.block;
  const PageMask arriving = migration.pages - block.on_gpu;
  const PageMask taken = migration.exclusive & block.on_cpu;
  if (arriving.none() && taken.none()) {
    return 0;
  }
  parts_.phases.enter(Phase::prepare);
  machine_.hal.work(times(page_preparation_, arriving.count()));
  if (block.next_view != nullptr) {
    parts_.phases.enter(Phase::transfer); // from the other GPUs
  }
  parts_.coherence.migrate(migration, Coherence::Reason::gpu_fault, [&](const Migration& rest) {
    if (!block.chunk) {
      parts_.phases.enter(Phase::evict);
      parts_.migrator.make_room(block);
    }
    parts_.phases.enter(Phase::transfer);
    parts_.migrator.to_gpu(block, rest.pages, rest.exclusive);
    parts_.residency.note_taken(block, taken);
  });
  return arriving.count();
}

std::vector<Forecast> FaultService::forecast(const std::vector<BlockFaults>& blocks) const {
  std::vector<Forecast> forecasts;
  forecasts.reserve(blocks.size());
  for (const BlockFaults& faults : blocks) {
    forecasts.push_back(
        {faults.block->base, parts_.residency.forecast(faults, Processor::gpu).pages});
  }
  return forecasts;
}

void FaultService::end_batch(const GroupedBatch& batch, Count pages) {
  parts_.phases.enter(Phase::replay);
  // A flush may be about to drop the entries left over, and they will fault again.
  std::vector<Forecast> next = forecast(group(batching_->peek(parts_.helpers.lookahead())).blocks);
  std::ranges::sort(next, {}, &Forecast::block);
  parts_.helpers.expect(std::move(next));

  const ReplayPolicy::Action action = replays_->after_batch(
      {batch.raw.entries, batch.raw.duplicates, pages, batching_->left_over()});
  if (action == ReplayPolicy::Action::flush_and_replay) {
    batching_->finish(batch.raw);
  }
  if (action != ReplayPolicy::Action::none) {
    replay();
    drain_copies();
  }
}

void FaultService::drain_copies() {
  parts_.coherence.use_channels([&] { parts_.channels.drain_copies(); });
}

void FaultService::replay() {
  parts_.phases.enter(Phase::replay);
  parts_.coherence.use_channels([&] {
    Push push{0};
    parts_.channels.order_after_copies(push);
    if (to_cancel_) {
      push.add(cmd::Cancel{*std::exchange(to_cancel_, std::nullopt)});
    }
    push.add(cmd::Replay{});
    parts_.coherence.replayed(parts_.launch.submit(std::move(push)));
  });
  owes_replay_ = false;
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
