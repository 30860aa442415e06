#include "firmware/uvm/copy/speculative_pool.h"

namespace laegis::uvm {
namespace {

std::uint64_t page_of(VirtAddr address) { return Bytes{address.value} / page_size; }

} // namespace

SpeculationPool::SpeculationPool(Machine machine, VaSpace& space, CachedBuffers& cached,
                                 Count slots)
    : machine_(machine), space_(space), cached_(cached), capacity_(slots),
      slots_(memory_.allocate(page_size * slots, Sharing::td_private)), free_(slots),
      sealed_(machine.context.stats.counter("runtime.speculation.pages_sealed")),
      used_(machine.context.stats.counter("runtime.speculation.pages_used")),
      discarded_(machine.context.stats.counter("runtime.speculation.pages_discarded")) {
  machine.hal.zero_pages(slots_, slots); // the frames may have held the application's plaintext
}

void SpeculationPool::seal(Speculation& speculation, Count pages) {
  const Count first = speculation.messages.size();
  const ChannelCounters::Counter& counter = speculation.counter;
  std::vector<PageMessage> run;
  bool uncached = false;
  for (Count index = first; index < first + pages; ++index) {
    const auto [address, size] = speculation.source.message(index);
    run.push_back({.plaintext = *space_.find(address)->frames + address.offset_in(block_size),
                   .ciphertext = slots_.page(free_.take()) + address.offset_in(page_size),
                   .address = address,
                   .nonce = counter.nonce(counter.spent + index + 1),
                   .size = size});
    ++readers_[page_of(address)];
    uncached = cached_.misses(*space_.find(address), {page_in_block(address), 1}) || uncached;
  }
  update_write_protection(run);
  speculation.messages.insert(speculation.messages.end(), run.begin(), run.end());
  speculation.sealing.insert(first);
  sealed_ += pages;

  Hal& hal = machine_.hal;
  hal.seal(
      {counter.key, counter.key.channel, std::nullopt, CipherCostMode::user_space, run, uncached});

  hal.synchronize(); // the pages are usable only from the time that their seal ends
  std::ranges::copy(run, std::span{speculation.messages}.subspan(first).begin());
  speculation.sealing.erase(first);
  if (speculation.retired && speculation.sealing.empty()) {
    free_slots_of(speculation);
  }
  hal.wake(seal_ended_);
}

Count SpeculationPool::send(Speculation& speculation, std::span<PageMessage> wanted) {
  const Count first = page_of(wanted.front().address) - page_of(speculation.source.first);
  const Count end = std::min(first + wanted.size(), speculation.messages.size());
  if (first >= end) {
    return 0;
  }
  {
    const ScopedActivity activity{machine_, Activity::cpu_crypto};
    machine_.hal.wait_until(
        seal_ended_, WaitMode::spin, "a helper to finish sealing its pages",
        [&] { return speculation.sealing.empty() || *speculation.sealing.begin() >= end; });
  }
  Count count = 0;
  for (; first + count < end; ++count) {
    const PageMessage& sealed = speculation.messages[first + count];
    PageMessage& message = wanted[count];
    // They differ where a block of device memory ends inside a page of the source.
    if (sealed.address != message.address || sealed.size != message.size ||
        sealed.nonce != message.nonce) {
      break;
    }
    machine_.hal.copy(message.ciphertext, sealed.ciphertext, sealed.size);
    message.trailer = sealed.trailer;
  }
  speculation.sent += count;
  used_ += count;
  return count;
}

void SpeculationPool::retire(Speculation& speculation) {
  speculation.retired = true;
  discarded_ += speculation.messages.size() - speculation.sent;
  for (const PageMessage& message : speculation.messages) {
    if (const auto page = readers_.find(page_of(message.address)); --page->second == 0) {
      readers_.erase(page);
    }
  }
  update_write_protection(speculation.messages);
  if (speculation.sealing.empty()) { // or else the last cipher call frees them
    free_slots_of(speculation);
  }
}

void SpeculationPool::free_slots_of(const Speculation& speculation) {
  for (const PageMessage& message : speculation.messages) {
    free_.insert(static_cast<FreeSlots::Slot>((message.ciphertext - slots_) / page_size));
  }
}

void SpeculationPool::update_write_protection(std::span<const PageMessage> messages) {
  for (auto next = messages.begin(); next != messages.end();) {
    VaBlock& block = *space_.find(next->address);
    for (; next != messages.end() && next->address.align_down(block_size) == block.base; ++next) {
      const Count page = page_in_block(next->address);
      readers_.contains(page_of(next->address)) ? block.speculated.set(page)
                                                : block.speculated.reset(page);
    }
    map_for_cpu(machine_.hal, block);
  }
}

} // namespace laegis::uvm
