#include "scenarios/workloads/grids.h"
#include "scenarios/workloads/sizing.h"

namespace laegis::workloads {
namespace {

const Model gemm = workload_seam.model("gemm");
const Sizing sizing{gemm, "12MiB", "189184", "Side of the matrices; 0 follows the footprint."};

constexpr float alpha = 1.5F;
constexpr float beta = 0.75F;
/// How far along k a block reads at once.
constexpr Count depth = 32;

BlockTask multiply_tile(Block& block, Tiles tiles, Matrix<float> a, Matrix<float> b,
                        Matrix<float> c) {
  const Share rows = tiles.rows_of(block.index());
  const Share columns = tiles.columns_of(block.index());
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
    const Share inner = share_of(step, depth, a.columns);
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

std::vector<float> reference(Count n, RandomStream a, RandomStream b, RandomStream c) {
  std::vector<float> right(n * n);
  std::vector<float> product(n * n);
  for (Count i = 0; i < n * n; ++i) {
    right[i] = b.real(i);
    product[i] = c.real(i) * beta;
  }
  for (Count i = 0; i < n; ++i) {
    for (Count k = 0; k < n; ++k) {
      const float factor = alpha * a.real(i * n + k);
      for (Count j = 0; j < n; ++j) {
        product[i * n + j] += factor * right[k * n + j];
      }
    }
  }
  return product;
}

class Gemm : public Workload {
public:
  explicit Gemm(const Config& config)
      : n_(sizing.n(config, 1, [](Count bytes) {
          return square_side(bytes / (3 * sizeof(float)), Tiles::width);
        })) {}

  void run(Runtime& runtime, Verifier& verifier) override {
    const auto input = [&](std::string_view name) {
      const Matrix<float> matrix{runtime.allocate<float>(n_ * n_), n_};
      runtime.fill(matrix.cells,
                   [values = runtime.random(name)](Count i) { return values.real(i); });
      return matrix;
    };
    const Matrix<float> a = input("a");
    const Matrix<float> b = input("b");
    const Matrix<float> c = input("c");

    const Tiles tiles{n_, n_};
    runtime.launch({"gemm",
                    tiles.blocks(),
                    Tiles::threads,
                    [=](Block& block) { return multiply_tile(block, tiles, a, b, c); },
                    {a.cells.base, b.cells.base, c.cells.base}});
    runtime.synchronize();

    verifier.check_against("c", c.cells, [&] {
      return reference(n_, runtime.random("a"), runtime.random("b"), runtime.random("c"));
    });
  }

private:
  Count n_;
};

const Registered registered = workload_seam.add<Gemm>(
    gemm, "C = 1.5 AB + 0.75 C. Every block walks along rows of A and down columns of B.");

} // namespace
} // namespace laegis::workloads
