#pragma once

#include "scenarios/workloads/common/grids.h"
#include "scenarios/workloads/common/random_input.h"
#include "scenarios/workloads/common/sizing.h"

/// Products of a square matrix and a vector, with one thread for each element of the result.
namespace laegis::workloads {

/// A thread walks along its row to compute Ax, and down its column to compute A'x.
enum class Walk : std::uint8_t { row, column };

struct MatrixVector {
  static constexpr Count threads = 256;
  /// How far along its walk a block reads at once.
  static constexpr Count depth = 32;

  Walk walk;
  Matrix<float> matrix;
  Array<float> in;
  Array<float> out;

  Kernel kernel(std::string name) const {
    return {std::move(name),
            divide_up(out.size, threads),
            threads,
            [product = *this](Block& block) { return multiply(block, product); },
            {matrix.cells.base, in.base, out.base}};
  }

private:
  static BlockTask multiply(Block& block, MatrixVector p) {
    const IndexRange own = range_of_block(block.index(), threads, p.out.size);
    const bool along_rows = p.walk == Walk::row;
    std::array<float, threads> sums{};
    // The benchmark accumulates in memory, so the result's page faults with the first step.
    block.store(p.out.slice(own.first, own.count), sums);

    std::array<float, threads * depth> cells;
    std::array<float, depth> factors;
    for (Count step = 0; step * depth < p.in.size; ++step) {
      const IndexRange inner = range_of_block(step, depth, p.in.size);
      block.load(along_rows ? p.matrix.tile(own, inner) : p.matrix.tile(inner, own), cells);
      block.load(p.in.slice(inner.first, inner.count), factors);
      co_await Block::wait();
      for (Count k = 0; p.out.has_data && k < inner.count; ++k) {
        for (Count i = 0; i < own.count; ++i) {
          sums[i] += cells[along_rows ? i * inner.count + k : k * own.count + i] * factors[k];
        }
      }
      block.compute(2 * own.count * inner.count);
    }
    block.store(p.out.slice(own.first, own.count), sums);
    co_await Block::wait();
  }
};

inline std::vector<float> reference_product(Walk walk, const RandomInput& matrix,
                                            const std::vector<float>& in) {
  const Count n = in.size();
  std::vector<float> out(n);
  for (Count i = 0; i < n; ++i) {
    for (Count k = 0; k < n; ++k) {
      out[i] += matrix(walk == Walk::row ? i * n + k : k * n + i) * in[k];
    }
  }
  return out;
}

/// The largest n for which a matrix and `vectors` vectors fit: n (n + vectors) floats.
inline Count side_with_vectors(Count bytes, Count vectors) {
  return (square_side(4 * (bytes / sizeof(float)) + vectors * vectors, 1) - vectors) / 2;
}

} // namespace laegis::workloads
