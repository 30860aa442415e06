#include "models/gpu/mmu/tlb.h"

namespace laegis {

Tlb::Tlb(Count capacity) : slots_(capacity + 1), chains_(4 * std::bit_ceil(capacity), ends) {
  for (std::size_t index = 0; index < slots_.size(); ++index) {
    slots_[index].newer = static_cast<Index>((index + 1) % slots_.size());
    slots_[index].older = static_cast<Index>((index + capacity) % slots_.size());
  }
}

Tlb::Index& Tlb::chain_of(VirtAddr base) {
  constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
  return chains_[(Bytes{base.value} / page_size * golden_ratio >> 48) & (chains_.size() - 1)];
}

const Tlb::Entry* Tlb::search(VirtAddr address) {
  Index found = ends;
#pragma GCC unroll 3
  for (const Bytes size : {page_size, big_page_size, block_size}) {
    if ((sizes_held_ & size.value) == 0) {
      continue;
    }
    for (Index index = chain_of(address.align_down(size)); index != ends;
         index = slots_[index].next) {
      const Slot& slot = slots_[index];
      if (slot.entry.mapping.covers(address) && slot.last_use > slots_[found].last_use) {
        found = index;
      }
    }
  }
  if (found == ends) {
    return nullptr;
  }
  groups_[group_of(address)].newest = found;
  use(found);
  return &slots_[found].entry;
}

Tlb::Index Tlb::make_room(VirtAddr base) {
  const Index victim = slots_[ends].newer; // a vacant slot counts as the oldest
  Slot& slot = slots_[victim];
  if (slot.entry.mapping.size > 0_B) {
    vacate(victim);
  }
  slot.next = std::exchange(chain_of(base), victim);
  Group& group = groups_[group_of(base)];
  ++group.entries;
  group.newest = victim;
  use(victim);
  return victim;
}

void Tlb::invalidate(VirtAddr first, Bytes size) {
  if (size <= block_size - first.offset_in(block_size) && groups_[group_of(first)].entries == 0) {
    return;
  }
  for (std::size_t each = 1; each < slots_.size(); ++each) {
    const Translation::Mapping& mapping = slots_[each].entry.mapping;
    if (mapping.size > 0_B && (mapping.base - first < size || mapping.covers(first))) {
      const auto index = static_cast<Index>(each);
      vacate(index);
      move(index, ends);
    }
  }
}

void Tlb::vacate(Index index) {
  Slot& slot = slots_[index];
  Index* link = &chain_of(slot.entry.mapping.base);
  while (*link != index) {
    link = &slots_[*link].next;
  }
  *link = slot.next;
  --groups_[group_of(slot.entry.mapping.base)].entries;
  slot.entry = {};
}

} // namespace laegis
