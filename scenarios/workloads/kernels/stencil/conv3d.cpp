#include "scenarios/workloads/common/grids.h"
#include "scenarios/workloads/common/random_input.h"
#include "scenarios/workloads/common/sizing.h"

namespace laegis::workloads::conv3d {
namespace {

const Model conv3d = workload_seam.model("3dconv");
const Sizing sizing{conv3d, "16MiB", "3772", "Side of the volume; 0 follows the footprint."};

constexpr Count taps = 27;

/// Taps count by plane, row and column. No weight is zero, and no two are equal.
constexpr float weight(Count tap) { return (static_cast<float>(tap) - 12.5F) / 16; }

/// A volume is a matrix that holds its planes one below another.
BlockTask convolve_tile(Block& block, Tiles tiles, Count plane, Matrix<float> in,
                        Matrix<float> out) {
  const IndexRange rows = tiles.rows_of(block.index()).within(1, tiles.rows - 1);
  const IndexRange columns = tiles.columns_of(block.index()).within(1, tiles.columns - 1);
  if (rows.count == 0 || columns.count == 0) {
    co_return;
  }
  const Count pitch = columns.count + 2;
  std::array<std::array<float, (Tiles::width + 2) * (Tiles::height + 2)>, 3> halos;
  for (Count dz = 0; dz < 3; ++dz) {
    const Count top = (plane + dz - 1) * tiles.rows + rows.first - 1;
    block.load(in.tile({top, rows.count + 2}, {columns.first - 1, pitch}), halos[dz]);
  }
  co_await Block::wait();

  std::array<float, Tiles::threads> sums{};
  for (Count tap = 0; out.cells.has_data && tap < taps; ++tap) {
    const auto shifted = std::span{halos[tap / 9]}.subspan(tap / 3 % 3 * pitch + tap % 3);
    for (Count y = 0; y < rows.count; ++y) {
      for (Count x = 0; x < columns.count; ++x) {
        sums[y * columns.count + x] += weight(tap) * shifted[y * pitch + x];
      }
    }
  }
  block.compute((2 * taps - 1) * rows.count * columns.count);
  block.store(out.tile({plane * tiles.rows + rows.first, rows.count}, columns), sums);
  co_await Block::wait();
}

float reference(const RandomInput& voxels, Count n, Count index) {
  const auto inside = [n](Count coordinate) { return coordinate > 0 && coordinate + 1 < n; };
  const Count z = index / (n * n);
  const Count y = index / n % n;
  const Count x = index % n;
  if (!inside(z) || !inside(y) || !inside(x)) {
    return 0;
  }
  float sum = 0;
  Count tap = 0;
  for (Count i = z - 1; i <= z + 1; ++i) {
    for (Count j = y - 1; j <= y + 1; ++j) {
      for (Count k = x - 1; k <= x + 1; ++k) {
        sum += weight(tap++) * voxels((i * n + j) * n + k);
      }
    }
  }
  return sum;
}

/// The side of the largest cube of at most `cells`.
Count cube_side(Count cells) {
  const auto nearest = static_cast<Count>(std::lround(std::cbrt(static_cast<double>(cells))));
  return nearest * nearest * nearest > cells ? nearest - 1 : nearest;
}

class Conv3d : public Workload {
public:
  explicit Conv3d(const Config& config)
      : n_(sizing.n(config, 3,
                    [](Count bytes) { return cube_side(bytes / (2 * sizeof(float))); })) {}

  void run(Runtime& runtime, Verifier& verifier) override {
    const RandomInput voxels{runtime, "a", n_ * n_ * n_};
    const Matrix<float> a{voxels.managed(runtime), n_};
    const Matrix<float> b{runtime.allocate<float>(a.cells.size, {Flow::output}), n_};

    const Tiles tiles{n_, n_};
    for (Count plane = 1; plane + 1 < n_; ++plane) {
      runtime.launch({"3dconv",
                      tiles.blocks(),
                      Tiles::threads,
                      [=](Block& block) { return convolve_tile(block, tiles, plane, a, b); },
                      {a.cells.base, b.cells.base}});
    }
    runtime.synchronize();

    verifier.check("b", b.cells, [&](Count i) { return reference(voxels, n_, i); });
  }

private:
  Count n_;
};

const Registered registered = workload_seam.add<Conv3d>(
    conv3d, "A 3 x 3 x 3 filter over a volume, with one small launch for each plane.");

} // namespace
} // namespace laegis::workloads::conv3d
