#pragma once

#include "models/abi/kernel.h"

#include <algorithm>

/// The launch shapes that the benchmarks share. They set how many faults are in flight.
namespace laegis::workloads {

/// The indices that one block owns.
struct Share {
  Count first;
  Count count;

  constexpr Count end() const { return first + count; }
  /// The part that lies in [low, high).
  constexpr Share within(Count low, Count high) const {
    const Count from = std::max(first, low);
    return {from, std::max(from, std::min(end(), high)) - from};
  }
};

constexpr Share share_of(Count block, Count per_block, Count total) {
  return Share{block * per_block, per_block}.within(0, total);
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
  constexpr Share rows_of(Count block) const { return share_of(block / across(), height, rows); }
  constexpr Share columns_of(Count block) const {
    return share_of(block % across(), width, columns);
  }
};

/// A row-major matrix in managed memory.
template <class T>
struct Matrix {
  Array<T> cells;
  Count columns;

  constexpr Region<T> tile(Share rows, Share across) const {
    return cells.tile(rows.first * columns + across.first, across.count, rows.count, columns);
  }
};

} // namespace laegis::workloads
