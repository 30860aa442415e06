#include "firmware/uvm/transfer/staging_pool.h"

namespace laegis::uvm {
namespace {

/// Calls `visit` with each longest part of `run` whose messages, each `step` long, lie in
/// consecutive slots.
template <class SlotOf, class Visit>
void for_each_contiguous(PageRun run, Count step, SlotOf slot_of, Visit visit) {
  for (Count first = run.first, end = first; first < run.end(); first = end) {
    for (Count slot = slot_of(first); end < run.end() && slot_of(end) == slot; ++slot) {
      end = std::min(end + step, run.end());
    }
    visit(PageRun{first, end - first});
  }
}

} // namespace

StagingPool::StagingPool(Machine machine, Bytes size, Bytes unit)
    : machine_(machine), unit_(unit), pages_per_unit_(unit / page_size),
      area_(memory_, size / unit, unit), free_(size / unit) {}

Stager::Tally StagingPool::tally() const {
  Count waiting = 0;
  for (const auto& [base, staged] : staged_) {
    waiting += pages_of(*staged.block).count();
  }
  return {begun_, used_, discarded_ + waiting};
}

void StagingPool::stage(VaBlock& block, PageRun run, const KeyAndNonces& key_and_nonces,
                        unsigned channel, CipherCostMode cost_mode) {
  Hal& hal = machine_.hal;
  std::vector<Slot> slots;
  std::vector<PageMessage> messages;
  slots.reserve(run.count);
  messages.reserve(run.count);
  for_each_message(run, unit_, [&](PageRun pages) {
    messages.push_back({.plaintext = block.frames->page(pages.first),
                        .ciphertext = area_.page(slots.emplace_back(free_.take())),
                        .address = block.base.page(pages.first),
                        .nonce = key_and_nonces.nonce(pages.first),
                        .size = page_size * pages.count});
  });
  const auto seal = seals_.insert(seals_.end(), {block.base, PageMask{run}});
  staged_[block.base].block = &block;
  block.write_protected |= seal->wanted;
  map_for_cpu(hal, block);
  begun_ += run.count;
  report_depth();

  hal.seal({key_and_nonces.key, channel, key_and_nonces.bank_id, cost_mode_for(block, cost_mode),
            messages});
  for_each_contiguous(
      {0, slots.size()}, 1, [&](Count i) { return slots[i]; },
      [&](PageRun part) {
        area_.write_trailers(hal, slots[part.first],
                             std::span{messages}.subspan(part.first, part.count));
      });

  hal.synchronize(); // the pages are usable only from the time that their seal ends
  for (Count page = run.first; page < run.end(); page += pages_per_unit_) {
    const Slot slot = slots[(page - run.first) / pages_per_unit_];
    if (seal->wanted.test(page)) {
      Staged& staged = staged_.at(seal->base);
      staged.ready.set(page);
      staged.slots[page] = slot;
    } else {
      free_.insert(slot);
    }
  }
  seals_.erase(seal);
  hal.wake(seal_ended_);
}

void StagingPool::send(VaBlock& block, const PageMask& pages, Push& push) {
  if (pages.none()) {
    return;
  }
  {
    const ScopedActivity activity{machine_, Activity::cpu_crypto};
    machine_.hal.wait_until(seal_ended_, WaitMode::spin, "a helper to finish sealing its pages",
                            [&] { return !being_sealed(block, pages); });
  }
  const Staged& staged = staged_.at(block.base);
  for (const PageRun run : pages.runs()) {
    for_each_contiguous(
        run, pages_per_unit_, [&](Count page) { return staged.slots[page]; },
        [&](PageRun part) {
          const Slot first = staged.slots[part.first];
          push.add(cmd::Decrypt{{page_copy(block, part, area_.page(first)), area_.trailer(first),
                                 index_of(block.id)}});
          push.when_done([this, first, count = divide_up(part.count, pages_per_unit_)] {
            for (Slot slot = first; slot < first + count; ++slot) {
              free_.insert(slot);
            }
          });
        });
  }
  used_ += pages.count();
  forget(block, pages);
}

void StagingPool::discard(VaBlock& block, const PageMask& pages) {
  const PageMask stale = pages.widened_to(unit_) & pages_of(block);
  if (stale.none()) {
    return;
  }
  const Staged& staged = staged_.at(block.base);
  (stale & staged.ready).for_each([&](Count page) { free_.insert(staged.slots[page]); });
  for (Seal& seal : seals_) {
    if (seal.base == block.base) {
      seal.wanted -= stale;
    }
  }
  discarded_ += stale.count();
  forget(block, stale);
}

void StagingPool::discard_all() {
  while (!staged_.empty()) {
    VaBlock& block = *staged_.begin()->second.block;
    discard(block, block.all());
  }
}

bool StagingPool::being_sealed(const VaBlock& block, const PageMask& pages) const {
  return std::ranges::any_of(seals_, [&](const Seal& seal) {
    return seal.base == block.base && (seal.wanted & pages).any();
  });
}

void StagingPool::forget(VaBlock& block, const PageMask& pages) {
  staged_.at(block.base).ready -= pages;
  block.write_protected -= pages;
  report_depth();
  if (block.write_protected.none()) {
    staged_.erase(block.base);
  }
  // A migration maps the block itself, once its pages have really arrived.
  if (!block.held) {
    map_for_cpu(machine_.hal, block);
  }
}

void StagingPool::report_depth() const {
  if (const auto& depth = machine_.context.probes.depth; depth.has_listeners()) {
    depth({machine_.hal.now(), "driver.staged_pages", begun_ - used_ - discarded_});
  }
}

} // namespace laegis::uvm
