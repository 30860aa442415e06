#pragma once

#include "models/base/util/units.h"

#include <algorithm>
#include <span>
#include <vector>

namespace laegis {

/// The tags of a write-back LRU cache whose lines fill a sector at a time. Sectors go by number.
class SectoredCache {
public:
  static constexpr Count sectors_per_line = 4;
  static constexpr Count ways = 16;

  explicit SectoredCache(Count sets) : lines_(sets * ways), sets_(sets) {}

  /// Returns whether the sector was there; it is now. `evicted` gets each dirty one that it ousts.
  template <class Evicted>
  bool touch(Count sector, bool write, Evicted evicted) {
    const Count tag = sector / sectors_per_line;
    const std::span set = set_of(tag);
    const auto found = std::ranges::find(set.first(ways - 1), tag, &Line::tag);
    Line line = *found;
    if (line.tag != tag) {
      for (Count i = 0; i < sectors_per_line; ++i) {
        if ((line.dirty >> i & 1) != 0) {
          evicted(line.tag * sectors_per_line + i);
        }
      }
      line = {tag};
    }
    const unsigned bit = 1U << sector % sectors_per_line;
    std::move_backward(set.begin(), found, found + 1);
    set.front() = {tag, line.valid | bit, line.dirty | (write ? bit : 0)};
    return (line.valid & bit) != 0;
  }

  /// Forgets the sector, dirty or not.
  void drop(Count sector) {
    const Count tag = sector / sectors_per_line;
    const std::span set = set_of(tag);
    if (const auto found = std::ranges::find(set, tag, &Line::tag); found != set.end()) {
      const unsigned others = ~(1U << sector % sectors_per_line);
      *found = {tag, found->valid & others, found->dirty & others};
    }
  }

private:
  struct Line {
    Count tag = 0;
    unsigned valid = 0; // a bit for each sector
    unsigned dirty = 0;
  };

  std::span<Line> set_of(Count tag) {
    return std::span{lines_}.subspan(sets_ == 1 ? 0 : tag % sets_ * ways, ways);
  }

  std::vector<Line> lines_; // of each set, the one used last comes first
  Count sets_;
};

} // namespace laegis
