#include "scenarios/workloads/common/background_reference.h"
#include "scenarios/workloads/common/grids.h"
#include "scenarios/workloads/common/sizing.h"
#include "scenarios/workloads/kernels/linear_algebra/matrix_product.h"

namespace laegis::workloads::syrk {
namespace {

const Model syrk = workload_seam.model("syrk");
const Sizing sizing{syrk, "8MiB", "231680", "Side of the matrices; 0 follows the footprint."};

using product::alpha;
using product::beta;

/// How far along k a block reads at once.
constexpr Count depth = 64;

BlockTask update_tile(Block& block, Tiles tiles, Matrix<float> a, Matrix<float> c) {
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
  std::array<float, Tiles::width * depth> right;
  std::array<float, Tiles::width> lanes;
  for (Count step = 0; step * depth < a.columns; ++step) {
    const IndexRange inner = range_of_block(step, depth, a.columns);
    block.load(a.tile(rows, inner), left);
    block.load(a.tile(columns, inner), right);
    co_await Block::wait();
    for (Count k = 0; real && k < inner.count; ++k) {
      for (Count x = 0; x < columns.count; ++x) {
        lanes[x] = right[x * inner.count + k];
      }
      for (Count y = 0; y < rows.count; ++y) {
        const float factor = alpha * left[y * inner.count + k];
        for (Count x = 0; x < columns.count; ++x) {
          sums[y * columns.count + x] += factor * lanes[x];
        }
      }
    }
    block.compute(3 * rows.count * columns.count * inner.count);
  }
  block.store(c.tile(rows, columns), sums);
  co_await Block::wait();
}

class Syrk : public Workload {
public:
  explicit Syrk(const Config& config)
      : n_(sizing.n(config, 1, [](Count bytes) {
          return square_side(bytes / (2 * sizeof(float)), Tiles::width);
        })) {}

  void run(Runtime& runtime, Verifier& verifier) override {
    const RandomInput a_values{runtime, "a", n_ * n_};
    const RandomInput c_values{runtime, "c", n_ * n_};
    const Matrix<float> a{a_values.managed(runtime), n_};
    const Matrix<float> c{c_values.managed(runtime, Flow::both), n_};
    const auto expected = start_reference(runtime, [=, n = n_] {
      std::vector<float> transposed(n * n);
      for (Count i = 0; i < transposed.size(); ++i) {
        transposed[i] = a_values(i % n * n + i / n);
      }
      return product::reference(n, a_values, transposed, c_values.plain());
    });

    const Tiles tiles{n_, n_};
    runtime.launch({"syrk",
                    tiles.blocks(),
                    Tiles::threads,
                    [=](Block& block) { return update_tile(block, tiles, a, c); },
                    {a.cells.base, c.cells.base}});
    runtime.synchronize();

    verifier.check_against("c", c.cells, expected);
  }

private:
  Count n_;
};

const Registered registered = workload_seam.add<Syrk>(
    syrk, "C = 1.5 AA' + 0.75 C. Every block walks along two groups of rows of A.");

} // namespace
} // namespace laegis::workloads::syrk
