#pragma once

#include "models/gpu/messages.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace laegis {

/// Fully associative and LRU, for pages of any size up to a block. The lines of a block are
/// chained, so that a look-up meets few others.
class Tlb {
public:
  struct Entry {
    Translation::Mapping mapping;
    bool writable;
  };

  explicit Tlb(Count capacity) : lines_(capacity), last_use_(capacity, empty) {
    chains_.fill(none);
  }

  /// If several entries cover the address, the one used last.
  const Entry* find(VirtAddr address) {
    Index found = none;
    for (Index i = chain_of(address); i != none; i = lines_[i].next) {
      if (lines_[i].entry.mapping.covers(address) &&
          (found == none || last_use_[i] > last_use_[found])) {
        found = i;
      }
    }
    if (found == none) {
      return nullptr;
    }
    last_use_[found] = ++uses_;
    return &lines_[found].entry;
  }

  void insert(const Entry& entry) {
    const auto victim = static_cast<Index>(std::ranges::min_element(last_use_) - last_use_.begin());
    drop(victim);
    lines_[victim] = {entry, std::exchange(chain_of(entry.mapping.base), victim)};
    last_use_[victim] = ++uses_;
  }

  void invalidate(VirtAddr first, Bytes size) {
    if (size <= block_size - first.offset_in(block_size) && chain_of(first) == none) {
      return;
    }
    for (std::size_t i = 0; i < lines_.size(); ++i) {
      const Translation::Mapping& mapping = lines_[i].entry.mapping;
      if (mapping.base - first < size || mapping.covers(first)) {
        drop(static_cast<Index>(i));
      }
    }
  }

private:
  using Index = std::uint16_t;
  static constexpr Index none = 0xffff;
  static constexpr Count empty = 0;

  struct Line {
    Entry entry;
    Index next;
  };

  Index& chain_of(VirtAddr address) {
    return chains_[Bytes{address.value} / block_size % chains_.size()];
  }

  void drop(Index index) {
    if (std::exchange(last_use_[index], empty) != empty) {
      Index* link = &chain_of(lines_[index].entry.mapping.base);
      while (*link != index) {
        link = &lines_[*link].next;
      }
      *link = lines_[index].next;
    }
  }

  std::vector<Line> lines_;
  std::vector<Count> last_use_; // of each line
  std::array<Index, 251> chains_{};
  Count uses_ = empty;
};

} // namespace laegis
