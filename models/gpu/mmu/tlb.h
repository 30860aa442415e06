#pragma once

#include "models/base/util/lru_sets.h"
#include "models/gpu/messages.h"

namespace laegis {

/// Fully associative and LRU, for pages of any size up to a block.
class Tlb {
public:
  struct Entry {
    Translation::Mapping mapping;
    bool writable;
  };

  explicit Tlb(Count capacity) : entries_({.sets = 1, .ways = capacity}) {}

  /// If several entries cover the address, the one used last.
  const Entry* find(VirtAddr address) {
    return entries_.use_if(block_number(address),
                           [&](const Entry& entry) { return entry.mapping.covers(address); });
  }

  void insert(const Entry& entry) {
    entries_.insert(block_number(entry.mapping.base)).entry = entry;
  }

  void invalidate(VirtAddr first, Bytes size) {
    const auto overlaps = [&](const Entry& entry) {
      return entry.mapping.base - first < size || entry.mapping.covers(first);
    };
    if (size <= block_size - first.offset_in(block_size)) {
      entries_.erase_if(block_number(first), overlaps);
    } else {
      entries_.erase_if(overlaps);
    }
  }

private:
  static Count block_number(VirtAddr address) { return Bytes{address.value} / block_size; }

  LruSets<Entry> entries_;
};

} // namespace laegis
