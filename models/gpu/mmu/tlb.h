#pragma once

#include "models/gpu/messages.h"

namespace laegis {

/// Fully associative and LRU, for small, big and 2 MiB pages. No look-up or insertion scans it.
class Tlb {
public:
  struct Entry {
    Translation::Mapping mapping;
    bool writable;
  };

  explicit Tlb(Count capacity);

  /// If several entries cover the address, the one used last.
  const Entry* find(VirtAddr address) {
    const Group& group = groups_[group_of(address)];
    if (group.entries == 0) {
      return nullptr;
    }
    if (const Entry& newest = slots_[group.newest].entry; newest.mapping.covers(address)) {
      use(group.newest);
      return &newest;
    }
    return search(address);
  }

  void insert(Entry entry) {
    const Index index = make_room(entry.mapping.base);
    slots_[index].entry = entry;
    sizes_held_ |= entry.mapping.size.value;
  }
  void invalidate(VirtAddr first, Bytes size);

private:
  using Index = std::uint16_t;
  /// This slot holds no entry. It joins the two ends of the order of use, and ends each chain.
  static constexpr Index ends = 0;
  static constexpr std::size_t groups = 64;

  struct Slot {
    Entry entry{}; // of no size if it is vacant
    Count last_use = 0;
    Index older = ends;
    Index newer = ends;
    Index next = ends; // in its chain
  };

  /// The entries of every 64th block.
  struct Group {
    Index entries = 0;
    Index newest = ends; // the last that was used, though its slot may have another by now
  };

  static std::size_t group_of(VirtAddr address) {
    return Bytes{address.value} / block_size % groups;
  }
  Index& chain_of(VirtAddr base);
  const Entry* search(VirtAddr address);
  Index make_room(VirtAddr base);
  void vacate(Index index);

  /// Takes it out of the order of use, and puts it back just after `older`.
  void move(Index index, Index older) {
    if (index == older) {
      return;
    }
    Slot& slot = slots_[index];
    slots_[slot.older].newer = slot.newer;
    slots_[slot.newer].older = slot.older;
    slot.older = older;
    slot.newer = std::exchange(slots_[older].newer, index);
    slots_[slot.newer].older = index;
  }

  void use(Index index) {
    slots_[index].last_use = ++uses_;
    move(index, slots_[ends].older);
  }

  std::vector<Slot> slots_;
  std::vector<Index> chains_; // by a hash of the base
  std::array<Group, groups> groups_{};
  Count uses_ = 0;
  Count sizes_held_ = 0; // a bit for each size that it has ever had
};

} // namespace laegis
