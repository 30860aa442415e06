#include "scenarios/workloads/common/background_reference.h"
#include "scenarios/workloads/common/grids.h"
#include "scenarios/workloads/common/sizing.h"
#include "scenarios/workloads/kernels/linear_algebra/matrix_product.h"

namespace laegis::workloads::gemm {
namespace {

const Model gemm = workload_seam.model("gemm");
const Sizing sizing{gemm, "12MiB", "189184", "Side of the matrices; 0 follows the footprint."};

using product::alpha;
using product::beta;

/// How far along k a block reads at once.
constexpr Count depth = 32;

BlockTask multiply_tile(Block& block, Tiles tiles, Matrix<float> a, Matrix<float> b,
                        Matrix<float> c) {
  const IndexRange rows = tiles.rows_of(block.index());
  const IndexRange columns = tiles.columns_of(block.index());
  const bool real = c.cells.has_data;
  std::array<float, Tiles::threads> sums;
  block.load(c.tile(rows, columns), sums);
  co_await Block::wait();
  for (Count i = 0; real && i < rows.count * columns.count; ++i) {
    sums[i] *= beta;
  }

  std::array<float, Tiles::height * depth> left;
  std::array<float, depth * Tiles::width> right;
  for (Count step = 0; step * depth < a.columns; ++step) {
    const IndexRange inner = range_of_block(step, depth, a.columns);
    block.load(a.tile(rows, inner), left);
    block.load(b.tile(inner, columns), right);
    co_await Block::wait();
    for (Count y = 0; real && y < rows.count; ++y) {
      for (Count k = 0; k < inner.count; ++k) {
        const float factor = alpha * left[y * inner.count + k];
        for (Count x = 0; x < columns.count; ++x) {
          sums[y * columns.count + x] += factor * right[k * columns.count + x];
        }
      }
    }
    block.compute(3 * rows.count * columns.count * inner.count);
  }
  block.store(c.tile(rows, columns), sums);
  co_await Block::wait();
}

class Gemm : public Workload {
public:
  explicit Gemm(const Config& config)
      : n_(sizing.n(config, 1, [](Count bytes) {
          return square_side(bytes / (3 * sizeof(float)), Tiles::width);
        })) {}

  void run(Runtime& runtime, Verifier& verifier) override {
    const RandomInput a_values{runtime, "a", n_ * n_};
    const RandomInput b_values{runtime, "b", n_ * n_};
    const RandomInput c_values{runtime, "c", n_ * n_};
    const Matrix<float> a{a_values.managed(runtime), n_};
    const Matrix<float> b{b_values.managed(runtime), n_};
    const Matrix<float> c{c_values.managed(runtime, Flow::both), n_};
    const auto expected = start_reference(runtime, [=, n = n_] {
      return product::reference(n, a_values, b_values.plain(), c_values.plain());
    });

    const Tiles tiles{n_, n_};
    runtime.launch({"gemm",
                    tiles.blocks(),
                    Tiles::threads,
                    [=](Block& block) { return multiply_tile(block, tiles, a, b, c); },
                    {a.cells.base, b.cells.base, c.cells.base}});
    runtime.synchronize();

    verifier.check_against("c", c.cells, expected);
  }

private:
  Count n_;
};

const Registered registered = workload_seam.add<Gemm>(
    gemm, "C = 1.5 AB + 0.75 C. Every block walks along rows of A and down columns of B.");

} // namespace
} // namespace laegis::workloads::gemm
