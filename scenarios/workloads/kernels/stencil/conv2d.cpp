#include "scenarios/workloads/common/grids.h"
#include "scenarios/workloads/common/sizing.h"

namespace laegis::workloads::conv2d {
namespace {

const Model conv2d = workload_seam.model("2dconv");
const Sizing sizing{conv2d, "8MiB", "231680", "Side of the image; 0 follows the footprint."};

constexpr std::array<std::array<float, 3>, 3> filter{
    {{0.25F, -0.5F, 0.125F}, {0.75F, 1.5F, -0.375F}, {-0.625F, 0.875F, 0.0625F}}};

/// Apart from the coroutine, whose loops the compiler does not vectorise.
void convolve(std::span<const float> halo, Count rows, Count columns, std::span<float> result) {
  const Count pitch = columns + 2;
  for (Count y = 0; y < rows; ++y) {
    std::array<float, Tiles::width> sums{};
    for (Count tap = 0; tap < 9; ++tap) {
      for (Count x = 0; x < columns; ++x) {
        sums[x] += filter[tap / 3][tap % 3] * halo[(y + tap / 3) * pitch + x + tap % 3];
      }
    }
    std::copy_n(sums.begin(), columns, &result[y * columns]);
  }
}

BlockTask convolve_tile(Block& block, Tiles tiles, Matrix<float> in, Matrix<float> out) {
  const IndexRange rows = tiles.rows_of(block.index()).within(1, tiles.rows - 1);
  const IndexRange columns = tiles.columns_of(block.index()).within(1, tiles.columns - 1);
  if (rows.count == 0 || columns.count == 0) {
    co_return;
  }
  const Count pitch = columns.count + 2;
  std::array<float, (Tiles::width + 2) * (Tiles::height + 2)> halo;
  block.load(in.tile({rows.first - 1, rows.count + 2}, {columns.first - 1, pitch}), halo);
  co_await Block::wait();

  std::array<float, Tiles::threads> result;
  if (out.cells.has_data) {
    convolve(halo, rows.count, columns.count, result);
  }
  block.compute(17 * rows.count * columns.count);
  block.store(out.tile(rows, columns), result);
  co_await Block::wait();
}

/// The reference. It makes one row at a time, from the three input rows that it keeps.
class ReferenceRows {
public:
  ReferenceRows(RandomStream pixels, Count n) : pixels_(pixels), n_(n) {}

  float operator()(Count index) {
    if (index - row_start_ >= row_.size()) {
      row_start_ = index;
      make_row(index / n_);
    }
    return row_[index - row_start_];
  }

private:
  void make_row(Count y) {
    std::ranges::rotate(window_, window_.begin() + 1);
    for (Count source = y == 0 ? 0 : y + 1; source <= y + 1; ++source) {
      std::vector<float>& line = window_.at(source + 1 - y);
      line.resize(n_);
      for (Count x = 0; x < n_; ++x) {
        line[x] = pixels_.real(source * n_ + x);
      }
    }
    row_.assign(n_, 0);
    for (Count tap = 0; y > 0 && y + 1 < n_ && tap < 9; ++tap) {
      for (Count x = 1; x + 1 < n_; ++x) {
        row_[x] += filter[tap / 3][tap % 3] * window_[tap / 3][x + tap % 3 - 1];
      }
    }
  }

  RandomStream pixels_;
  Count n_;
  Count row_start_ = 0;
  std::array<std::vector<float>, 3> window_;
  std::vector<float> row_;
};

class Conv2d : public Workload {
public:
  explicit Conv2d(const Config& config)
      : n_(sizing.n(config, 3, [](Count bytes) {
          return square_side(bytes / (2 * sizeof(float)), Tiles::width);
        })) {}

  void run(Runtime& runtime, Verifier& verifier) override {
    const Matrix<float> a{runtime.allocate<float>(n_ * n_, {Flow::input}), n_};
    const Matrix<float> b{runtime.allocate<float>(n_ * n_, {Flow::output}), n_};
    const RandomStream pixels = runtime.random("a");
    runtime.fill(a.cells, [&](Count i) { return pixels.real(i); });

    const Tiles tiles{n_, n_};
    runtime.launch({"2dconv",
                    tiles.blocks(),
                    Tiles::threads,
                    [=](Block& block) { return convolve_tile(block, tiles, a, b); },
                    {a.cells.base, b.cells.base}});
    runtime.synchronize();

    verifier.check("b", b.cells, ReferenceRows{pixels, n_});
  }

private:
  Count n_;
};

const Registered registered = workload_seam.add<Conv2d>(
    conv2d, "A 3 x 3 filter over an image. The CPU never touches the output before the kernel.");

} // namespace
} // namespace laegis::workloads::conv2d
