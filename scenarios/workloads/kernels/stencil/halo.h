#pragma once

#include "scenarios/workloads/common/grids.h"

#include <array>

/// For kernels whose blocks read past the cells that they own.
namespace laegis::workloads {

/// `own` and `margin` more indices on each side, as far as they lie in [0, total).
constexpr IndexRange with_halo(IndexRange own, Count margin, Count total) {
  const Count first = own.first - std::min(own.first, margin);
  return {first, std::min(own.end() + margin, total) - first};
}

/// A rectangle of a matrix.
struct Area {
  IndexRange rows;
  IndexRange columns;

  constexpr Count size() const { return rows.count * columns.count; }
  constexpr Area with_halo(Count margin, Count n) const {
    return {workloads::with_halo(rows, margin, n), workloads::with_halo(columns, margin, n)};
  }
  template <class T>
  constexpr Region<T> of(const Matrix<T>& matrix) const {
    return matrix.tile(rows, columns);
  }
  /// Calls `visit(y, x)` row by row.
  template <class Visit>
  void for_each(Visit visit) const {
    for (Count y = rows.first; y < rows.end(); ++y) {
      for (Count x = columns.first; x < columns.end(); ++x) {
        visit(y, x);
      }
    }
  }
};

/// Blocks that own `side` x `side` cells each of an `n` x `n` matrix.
struct SquareTiles {
  Count n;
  Count side;

  constexpr Count across() const { return divide_up(n, side); }
  constexpr Count blocks() const { return across() * across(); }
  constexpr Area at(Count down, Count right) const {
    return {range_of_block(down, side, n), range_of_block(right, side, n)};
  }
  constexpr Area area_of(Count block) const { return at(block / across(), block % across()); }
};

/// A block's copy of an area, indexed as the matrix is. A cell on its edge is its own neighbour.
template <class T>
class LocalTile {
public:
  explicit LocalTile(Area area) : area_(area) {}

  void load(Block& block, const Matrix<T>& from) { block.load(area_.of(from), cells_); }
  void store(Block& block, const Matrix<T>& to) const { block.store(area_.of(to), cells_); }

  T& operator()(Count y, Count x) { return cells_[index(y, x)]; }
  T operator()(Count y, Count x) const { return cells_[index(y, x)]; }
  T north(Count y, Count x) const { return (*this)(y > area_.rows.first ? y - 1 : y, x); }
  T south(Count y, Count x) const { return (*this)(y + 1 < area_.rows.end() ? y + 1 : y, x); }
  T west(Count y, Count x) const { return (*this)(y, x > area_.columns.first ? x - 1 : x); }
  T east(Count y, Count x) const { return (*this)(y, x + 1 < area_.columns.end() ? x + 1 : x); }

private:
  static constexpr Count largest_side = 18; // 16 threads and a halo

  Count index(Count y, Count x) const {
    return (y - area_.rows.first) * area_.columns.count + x - area_.columns.first;
  }

  Area area_;
  std::array<T, largest_side * largest_side> cells_;
};

} // namespace laegis::workloads
