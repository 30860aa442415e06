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
    if (const Slot& newest = slots_[slots_[ends].older]; newest.entry.mapping.covers(address)) {
      return &newest.entry;
    }
    return in_blocks_[group_of(address)] > 0 ? search(address) : nullptr;
  }

  void insert(const Entry& entry);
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

  static std::size_t group_of(VirtAddr address) {
    return Bytes{address.value} / block_size % groups;
  }
  Index& chain_of(VirtAddr base);
  const Entry* search(VirtAddr address);
  void vacate(Index index);
  /// Takes it out of the order of use, and puts it back just after `older`.
  void move(Index index, Index older);
  void use(Index index);

  std::vector<Slot> slots_;
  std::vector<Index> chains_;             // by a hash of the base
  std::array<Index, groups> in_blocks_{}; // how many entries are of each group of blocks
  Count uses_ = 0;
};

} // namespace laegis
