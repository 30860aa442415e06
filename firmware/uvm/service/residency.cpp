#include "firmware/uvm/service/residency.h"

namespace laegis::uvm {
namespace {

/// The pages on which the processor does not fault when it reads them.
PageMask reachable_by(Processor processor, const VaBlock& block) {
  return processor == Processor::gpu ? block.on_gpu | block.remote | block.peer_mapped
                                     : block.on_cpu | block.remote;
}

bool is_untouched(const VaBlock& block) {
  PageMask anywhere = block.on_cpu | block.on_gpu;
  for_each_other_view(block, [&](const VaBlock& view) { anywhere |= view.on_gpu; });
  return anywhere.none();
}

} // namespace

Residency::Residency(Machine machine, VaSpace& space, const Transfer& transfer)
    : machine_(machine), space_(space), unit_(transfer.unit()),
      may_map_remotely_(transfer.allows_remote_mapping()),
      prefetcher_(prefetcher_seam.make(machine.context.config, machine.context.config)),
      placement_(placement_seam.make(machine.context.config, machine.context)),
      thrashing_(thrashing_seam.make(machine.context.config, {machine.context, may_map_remotely_})),
      throttles_(machine.context.stats.counter("driver.throttles")),
      pages_elsewhere_(machine.context.stats.counter("driver.pages_across_blocks")) {
  prefetcher_->start(machine);
}

Migration Residency::forecast(const BlockFaults& faults, Processor processor) const {
  return migration_of(*faults.block, chosen(faults, processor),
                      faults.written - faults.block->remote);
}

Residency::Decision Residency::decide(const BlockFaults& faults, Processor processor) {
  VaBlock& block = *faults.block;
  const PageMask missing = faults.faulted - reachable_by(processor, block);
  if (missing.none()) {
    return {forecast(faults, processor)};
  }
  Decision decision{{&block, {}, {}}};
  const Time now = machine_.hal.now();
  const ThrashingControl::Verdict verdict = thrashing_->on_fault(block, processor, missing, now);
  if (verdict.wait_until > now) {
    ++throttles_;
    decision.throttled_until = verdict.wait_until;
    return decision;
  }
  const PageMask prefetched =
      chosen(faults, processor) | ask_prefetcher(faults, processor, missing, decision.elsewhere);
  const PageMask arriving = (prefetched - verdict.thrashing) | missing;
  if (processor == Processor::gpu) {
    decision.remote = remote(faults, arriving - block.on_gpu, verdict.pinned);
  }
  decision.own = migration_of(block, arriving - decision.remote,
                              faults.written - block.remote - decision.remote);
  return decision;
}

Migration Residency::migration_of(VaBlock& block, const PageMask& arriving,
                                  const PageMask& written) const {
  return {&block, (arriving | written).widened_to(unit_) & block.all(),
          ((arriving - block.read_mostly) | written).widened_to(unit_) & block.all()};
}

void Residency::note_taken(const VaBlock& block, const PageMask& pages) {
  if (pages.any()) {
    thrashing_->taken(block, pages, machine_.hal.now());
  }
}

void Residency::freed(const std::vector<VaBlock*>& allocation) {
  prefetcher_->freed(space_.allocation_of(*allocation.front()));
  for (const VaBlock* block : allocation) {
    thrashing_->freed(*block);
  }
}

PageMask Residency::chosen(const BlockFaults& faults, Processor processor) const {
  const VaBlock& block = *faults.block;
  if (block.preferred == processor && is_untouched(block)) {
    return block.all();
  }
  const PageMask resident = reachable_by(processor, block);
  const PageMask missing = faults.faulted - resident;
  return missing.none()
             ? missing
             : missing | ((prefetcher_->choose(block.pages, resident, missing) & block.all()) -
                          block.remote);
}

PageMask Residency::ask_prefetcher(const BlockFaults& faults, Processor processor,
                                   const PageMask& missing, std::vector<Migration>& elsewhere) {
  const VaBlock& block = *faults.block;
  const Time now = machine_.hal.now();
  const std::vector<AddressRange> ranges =
      prefetcher_->on_fault({now, processor, block, missing, space_.allocation_of(block),
                             machine_.context.kernels.last_started(), earlier_, space_});
  if (earlier_.size() == Prefetcher::Fault::remembered) {
    earlier_.pop_front();
  }
  earlier_.push_back({now, processor, block.base, missing});

  std::map<VirtAddr, PageMask> wanted;
  for (const AddressRange range : ranges) {
    for (const auto& [other, pages] : space_.managed_pages_in(range)) {
      wanted[other->base] |= pages - reachable_by(processor, *other);
    }
  }
  PageMask own;
  for (const auto& [base, pages] : wanted) {
    if (base == block.base) {
      own = pages;
    } else if (pages.any()) {
      elsewhere.push_back(migration_of(*space_.find(base), pages));
      pages_elsewhere_ += elsewhere.back().pages.count();
    }
  }
  return own;
}

PageMask Residency::remote(const BlockFaults& faults, const PageMask& arriving,
                           const PageMask& pinned) {
  const PageMask wanted = (placement_->remote(faults, arriving) | pinned) & arriving;
  if (wanted.any() && !may_map_remotely_) {
    machine_.context.warnings.add(
        "driver.placement asked for remote mappings, but the pages migrated: under this "
        "driver.transfer.model the GPU cannot reach the application's memory");
    return {};
  }
  return wanted;
}

} // namespace laegis::uvm
