#pragma once

#include "models/abi/kernel.h"

#include <algorithm>

/// The launch shapes that the benchmarks share. They set how many faults are in flight.
namespace laegis::workloads {

/// The indices that one block owns.
struct IndexRange {
  Count first;
  Count count;

  constexpr Count end() const { return first + count; }
  /// The part that lies in [low, high).
  constexpr IndexRange within(Count low, Count high) const {
    const Count from = std::max(first, low);
    return {from, std::max(from, std::min(end(), high)) - from};
  }
};

constexpr IndexRange range_of_block(Count block, Count per_block, Count total) {
  return IndexRange{block * per_block, per_block}.within(0, total);
}

/// Blocks of 32 x 8 threads over a matrix, one thread an element.
struct Tiles {
  static constexpr Count width = 32;
  static constexpr Count height = 8;
  static constexpr Count threads = width * height;

  Count rows;
  Count columns;

  constexpr Count across() const { return divide_up(columns, width); }
  constexpr Count blocks() const { return across() * divide_up(rows, height); }
  constexpr IndexRange rows_of(Count block) const {
    return range_of_block(block / across(), height, rows);
  }
  constexpr IndexRange columns_of(Count block) const {
    return range_of_block(block % across(), width, columns);
  }
};

/// A row-major matrix in managed memory.
template <class T>
struct Matrix {
  Array<T> cells;
  Count columns;

  constexpr Region<T> tile(IndexRange rows, IndexRange across) const {
    return cells.tile(rows.first * columns + across.first, across.count, rows.count, columns);
  }
};

} // namespace laegis::workloads
