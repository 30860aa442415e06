#include "scenarios/workloads/common/grids.h"
#include "scenarios/workloads/common/random_input.h"
#include "scenarios/workloads/common/sizing.h"

namespace laegis::workloads::fdtd2d {
namespace {

const Model fdtd2d = workload_seam.model("fdtd-2d");
const Sizing sizing{fdtd2d, "16896KiB", "189185", "Side of the grid; 0 follows the footprint."};
const Param<Count> steps{
    fdtd2d, "workload.steps", "5", {"1", "10000"}, "Time steps, of three launches each."};

constexpr float electric_gain = 0.5F;
constexpr float magnetic_gain = 0.7F;

/// Yee's staggered grid: hz lies in the cells, ex on their left and right edges (so it has one
/// more column), and ey on their upper and lower edges (one more row).
struct Fields {
  Tiles tiles;
  Matrix<float> ex;
  Matrix<float> ey;
  Matrix<float> hz;
  Array<float> source;
};

/// A tile with room for one more row or column.
using Buffer = std::array<float, Tiles::threads + Tiles::width>;

BlockTask update_ey(Block& block, Fields f, Count step) {
  const IndexRange rows = f.tiles.rows_of(block.index());
  const IndexRange columns = f.tiles.columns_of(block.index());
  // The source drives the top row, which has no cell above it.
  const Count driven = rows.first == 0 ? columns.count : 0;
  const IndexRange inner = rows.within(1, f.tiles.rows);
  Buffer ey;
  Buffer hz;
  std::array<float, 1> source{};
  if (driven > 0) {
    block.load(f.source.slice(step, 1), source);
  }
  block.load(f.ey.tile(rows, columns), ey);
  block.load(f.hz.tile({inner.first - 1, inner.count + 1}, columns), hz);
  co_await Block::wait();

  for (Count i = 0; f.ey.cells.has_data && i < driven; ++i) {
    ey[i] += source[0];
  }
  for (Count i = 0; f.ey.cells.has_data && i < inner.count * columns.count; ++i) {
    ey[driven + i] -= electric_gain * (hz[i + columns.count] - hz[i]);
  }
  block.compute(driven + 3 * inner.count * columns.count);
  block.store(f.ey.tile(rows, columns), ey);
  co_await Block::wait();
}

BlockTask update_ex(Block& block, Fields f) {
  const IndexRange rows = f.tiles.rows_of(block.index());
  const IndexRange columns = f.tiles.columns_of(block.index()).within(1, f.tiles.columns);
  const Count pitch = columns.count + 1;
  Buffer ex;
  Buffer hz;
  block.load(f.ex.tile(rows, columns), ex);
  block.load(f.hz.tile(rows, {columns.first - 1, pitch}), hz);
  co_await Block::wait();

  for (Count y = 0; f.ex.cells.has_data && y < rows.count; ++y) {
    for (Count x = 0; x < columns.count; ++x) {
      ex[y * columns.count + x] -= electric_gain * (hz[y * pitch + x + 1] - hz[y * pitch + x]);
    }
  }
  block.compute(3 * rows.count * columns.count);
  block.store(f.ex.tile(rows, columns), ex);
  co_await Block::wait();
}

BlockTask update_hz(Block& block, Fields f) {
  const IndexRange rows = f.tiles.rows_of(block.index());
  const IndexRange columns = f.tiles.columns_of(block.index());
  const Count pitch = columns.count + 1;
  Buffer hz;
  Buffer ex;
  Buffer ey;
  block.load(f.hz.tile(rows, columns), hz);
  block.load(f.ex.tile(rows, {columns.first, pitch}), ex);
  block.load(f.ey.tile({rows.first, rows.count + 1}, columns), ey);
  co_await Block::wait();

  for (Count y = 0; f.hz.cells.has_data && y < rows.count; ++y) {
    for (Count x = 0; x < columns.count; ++x) {
      const Count own = y * columns.count + x;
      const Count left = y * pitch + x;
      hz[own] -= magnetic_gain * (ex[left + 1] - ex[left] + ey[own + columns.count] - ey[own]);
    }
  }
  block.compute(5 * rows.count * columns.count);
  block.store(f.hz.tile(rows, columns), hz);
  co_await Block::wait();
}

std::vector<float> reference(Count n, std::vector<float> ex, std::vector<float> ey,
                             std::vector<float> hz, const std::vector<float>& source) {
  const Count wide = n + 1;
  for (const float drive : source) {
    for (Count j = 0; j < n; ++j) {
      ey[j] += drive;
    }
    for (Count cell = n; cell < n * n; ++cell) {
      ey[cell] -= electric_gain * (hz[cell] - hz[cell - n]);
    }
    for (Count i = 0; i < n; ++i) {
      for (Count j = 1; j < n; ++j) {
        ex[i * wide + j] -= electric_gain * (hz[i * n + j] - hz[i * n + j - 1]);
      }
    }
    for (Count i = 0; i < n; ++i) {
      for (Count j = 0; j < n; ++j) {
        hz[i * n + j] -= magnetic_gain * (ex[i * wide + j + 1] - ex[i * wide + j] +
                                          ey[(i + 1) * n + j] - ey[i * n + j]);
      }
    }
  }
  return hz;
}

class Fdtd2d : public Workload {
public:
  explicit Fdtd2d(const Config& config)
      : steps_(config[steps]), n_(sizing.n(config, 2, [this](Count bytes) {
          // The three fields take 3n^2 + 2n floats.
          const Count cells = bytes / sizeof(float) - steps_;
          return (square_side(3 * cells + 1, 1) - 1) / 3;
        })) {}

  void run(Runtime& runtime, Verifier& verifier) override {
    const RandomInput ex{runtime, "ex", n_ * (n_ + 1)};
    const RandomInput ey{runtime, "ey", (n_ + 1) * n_};
    const RandomInput hz{runtime, "hz", n_ * n_};
    const RandomInput source{runtime, "source", steps_};
    const Fields f{{n_, n_},
                   {ex.managed(runtime, Flow::both), n_ + 1},
                   {ey.managed(runtime, Flow::both), n_},
                   {hz.managed(runtime, Flow::both), n_},
                   source.managed(runtime)};

    const Count blocks = f.tiles.blocks();
    for (Count step = 0; step < steps_; ++step) {
      runtime.launch({"fdtd-2d ey",
                      blocks,
                      Tiles::threads,
                      [=](Block& block) { return update_ey(block, f, step); },
                      {f.source.base, f.ey.cells.base, f.hz.cells.base}});
      runtime.launch({"fdtd-2d ex",
                      blocks,
                      Tiles::threads,
                      [=](Block& block) { return update_ex(block, f); },
                      {f.ex.cells.base, f.hz.cells.base}});
      runtime.launch({"fdtd-2d hz",
                      blocks,
                      Tiles::threads,
                      [=](Block& block) { return update_hz(block, f); },
                      {f.ex.cells.base, f.ey.cells.base, f.hz.cells.base}});
    }
    runtime.synchronize();

    verifier.check_against("hz", f.hz.cells, [&] {
      return reference(n_, ex.plain(), ey.plain(), hz.plain(), source.plain());
    });
  }

private:
  Count steps_;
  Count n_;
};

const Registered registered = workload_seam.add<Fdtd2d>(
    fdtd2d, "Maxwell's equations on a plane. Each time step sweeps the same three fields again.");

} // namespace
} // namespace laegis::workloads::fdtd2d
