#pragma once

#include "models/gpu/messages.h"

#include <algorithm>
#include <vector>

namespace laegis {

/// Fully associative and LRU, for pages of any size.
class Tlb {
public:
  struct Entry {
    Translation::Mapping mapping;
    bool writable;
  };

  explicit Tlb(Count capacity) : capacity_(capacity) {}

  const Entry* find(VirtAddr address) {
    const auto found = std::ranges::find_if(
        entries_, [&](const Entry& entry) { return entry.mapping.covers(address); });
    if (found == entries_.end()) {
      return nullptr;
    }
    std::rotate(entries_.begin(), found, found + 1);
    return &entries_.front();
  }

  void insert(const Entry& entry) {
    if (entries_.size() == capacity_) {
      entries_.pop_back();
    }
    entries_.insert(entries_.begin(), entry);
  }

  void invalidate(VirtAddr first, Bytes size) {
    std::erase_if(entries_, [&](const Entry& entry) {
      return entry.mapping.base - first < size || entry.mapping.covers(first);
    });
  }

private:
  Count capacity_;
  std::vector<Entry> entries_; // most recently used first
};

} // namespace laegis
