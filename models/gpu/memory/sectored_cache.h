#pragma once

#include "models/base/util/lru_sets.h"

namespace laegis {

/// The tags of a write-back LRU cache whose lines fill a sector at a time. Sectors go by number.
class SectoredCache {
public:
  static constexpr Count sectors_per_line = 4;
  static constexpr Count ways = 16;

  explicit SectoredCache(Count sets) : lines_({sets, ways}) {}

  /// Returns whether the sector was there; it is now. `write_back` gets each dirty one it evicts.
  template <class WriteBack>
  bool touch(Count sector, bool write, WriteBack write_back) {
    const auto [line, hit, evicted] = lines_.use(sector / sectors_per_line);
    const bool present = (line.valid & bit_of(sector)) != 0;
    line.valid |= bit_of(sector);
    line.dirty |= write ? bit_of(sector) : 0;
    for (Count i = 0; evicted && i < sectors_per_line; ++i) {
      if ((evicted->entry.dirty & bit_of(i)) != 0) {
        write_back(evicted->key * sectors_per_line + i);
      }
    }
    return present;
  }

  /// Forgets the sector, dirty or not.
  void drop(Count sector) {
    if (Line* line = lines_.find(sector / sectors_per_line)) {
      line->valid &= ~bit_of(sector);
      line->dirty &= ~bit_of(sector);
    }
  }

private:
  struct Line {
    unsigned valid = 0; // a bit for each sector
    unsigned dirty = 0;
  };

  static unsigned bit_of(Count sector) { return 1U << sector % sectors_per_line; }

  LruSets<Line> lines_;
};

} // namespace laegis
