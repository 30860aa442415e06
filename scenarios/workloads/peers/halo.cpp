#include "scenarios/workloads/common/grids.h"
#include "scenarios/workloads/common/sizing.h"
#include "scenarios/workloads/peers/shards.h"

namespace laegis::workloads::halo_exchange {
namespace {

const Model halo = workload_seam.model("halo");
const Sizing sizing{halo, "16MiB", "231000", "The grid's side; 0 follows the footprint."};
const Shards::Parameter memory{halo};
const Param<Count> steps{halo, "workload.steps", "4", {"1", "10000"}, "Sweeps over the grid."};

constexpr Count tile_width = 256;
constexpr Count tile_height = 4;

float relaxed(float centre, float north, float south, float west, float east) {
  return 0.2F * (centre + north + south + west + east);
}

/// One GPU's rows, and the row on either side of them. At the grid's edge that is its own.
struct Slab {
  Array<float> from;
  Array<float> above;
  Array<float> below;
  Array<float> to;
  Count side;

  Count rows() const { return from.size / side; }
  Count tiles_across() const { return divide_up(side, tile_width); }
};

using Tile = std::array<float, (tile_height + 2) * (tile_width + 2)>;

void relax_tile(const Tile& in, IndexRange rows, IndexRange columns, IndexRange loaded, Tile& out) {
  for (Count y = 0; y < rows.count; ++y) {
    const float* row = &in[(y + 1) * loaded.count];
    for (Count x = 0; x < columns.count; ++x) {
      const Count at = columns.first + x - loaded.first;
      out[y * columns.count + x] =
          relaxed(row[at], (row - loaded.count)[at], row[at + loaded.count],
                  row[at - (at > 0 ? 1 : 0)], row[std::min(at + 1, loaded.count - 1)]);
    }
  }
}

BlockTask sweep_block(Block& block, Slab slab) {
  const IndexRange columns =
      range_of_block(block.index() % slab.tiles_across(), tile_width, slab.side);
  const IndexRange rows =
      range_of_block(block.index() / slab.tiles_across(), tile_height, slab.rows());
  const Count left = columns.first - (columns.first > 0 ? 1 : 0);
  const IndexRange loaded{left, std::min(columns.first + columns.count + 1, slab.side) - left};
  const auto row_of = [&](Count row) {
    return slab.from.slice(row * slab.side + left, loaded.count);
  };
  const Count end = rows.first + rows.count;
  Tile in;
  Tile out;
  const std::span buffer{in};
  block.load(rows.first > 0 ? row_of(rows.first - 1) : slab.above.slice(left, loaded.count),
             buffer);
  block.load(slab.from.tile(rows.first * slab.side + left, loaded.count, rows.count, slab.side),
             buffer.subspan(loaded.count));
  block.load(end < slab.rows() ? row_of(end) : slab.below.slice(left, loaded.count),
             buffer.subspan((rows.count + 1) * loaded.count));
  co_await Block::wait();

  if (slab.to.has_data) {
    relax_tile(in, rows, columns, loaded, out);
  }
  block.compute(5 * rows.count * columns.count);
  block.store(
      slab.to.tile(rows.first * slab.side + columns.first, columns.count, rows.count, slab.side),
      out);
  co_await Block::wait();
}

/// In place, since a second grid would be a sixth of a large run's memory.
std::vector<float> reference(const RandomStream& input, Count side, Count sweeps) {
  std::vector<float> grid(side * side);
  for (Count i = 0; i < grid.size(); ++i) {
    grid[i] = input.real(i);
  }
  std::vector<float> north(side);
  std::vector<float> row(side);
  for (Count sweep = 0; sweep < sweeps; ++sweep) {
    std::copy_n(grid.begin(), side, north.begin());
    for (Count y = 0; y < side; ++y, north.swap(row)) {
      std::copy_n(&grid[y * side], side, row.begin());
      const float* south = y + 1 < side ? &grid[(y + 1) * side] : row.data();
      for (Count x = 0; x < side; ++x) {
        grid[y * side + x] = relaxed(row[x], north[x], south[x], row[x > 0 ? x - 1 : x],
                                     row[std::min(x + 1, side - 1)]);
      }
    }
  }
  return grid;
}

class SplitGrid {
public:
  SplitGrid(Runtime& runtime, const Shards& shards, Count side)
      : runtime_(runtime), shards_(shards), side_(side) {
    for (unsigned gpu = 0; gpu < shards.count(); ++gpu) {
      const Count cells = first_cell(gpu + 1) - first_cell(gpu);
      now.push_back(shards.allocate<float>(gpu, cells));
      next_.push_back(shards.allocate<float>(gpu, cells));
      if (!shards.is_managed()) {
        ghost_rows_.push_back(shards.allocate<float>(gpu, 2 * side));
      }
    }
  }

  Count first_cell(unsigned gpu) const { return side_ * gpu / shards_.count() * side_; }

  void sweep() {
    for (unsigned gpu = 0; gpu < shards_.count(); ++gpu) {
      runtime_.select_gpu(gpu);
      const bool is_last = gpu + 1 == shards_.count();
      const Slab slab{now[gpu], gpu == 0 ? first_row(gpu) : fetched(gpu, 0, last_row(gpu - 1)),
                      is_last ? last_row(gpu) : fetched(gpu, 1, first_row(gpu + 1)), next_[gpu],
                      side_};
      runtime_.launch({"sweep",
                       slab.tiles_across() * divide_up(slab.rows(), tile_height),
                       tile_width,
                       [slab](Block& block) { return sweep_block(block, slab); },
                       {slab.from.base, slab.to.base}});
    }
    runtime_.synchronize();
    now.swap(next_);
  }

  std::vector<Array<float>> now;

private:
  Array<float> first_row(unsigned gpu) const { return now[gpu].part(0, side_); }
  Array<float> last_row(unsigned gpu) const { return now[gpu].part(now[gpu].size - side_, side_); }

  /// Where the GPU's kernel finds a neighbour's row.
  Array<float> fetched(unsigned gpu, Count place, const Array<float>& row) {
    if (shards_.is_managed()) {
      return row;
    }
    const Array<float> ghost = ghost_rows_[gpu].part(place * side_, side_);
    runtime_.copy_async(ghost, row);
    return ghost;
  }

  Runtime& runtime_;
  const Shards& shards_;
  Count side_;
  std::vector<Array<float>> next_;
  std::vector<Array<float>> ghost_rows_;
};

class Halo : public Workload {
public:
  explicit Halo(const Config& config)
      : side_(sizing.n(config, 8,
                       [](Count bytes) { return square_side(bytes / (2 * sizeof(float)), 8); })),
        steps_(config[steps]), is_managed_(config[memory] == "managed") {}

  void run(Runtime& runtime, Verifier& verifier) override {
    const Shards shards{runtime, is_managed_};
    SplitGrid grid{runtime, shards, side_};
    const RandomStream input = runtime.random("grid");
    for (unsigned gpu = 0; gpu < shards.count(); ++gpu) {
      shards.fill(gpu, grid.now[gpu],
                  [&, first = grid.first_cell(gpu)](Count i) { return input.real(first + i); });
    }
    for (Count step = 0; step < steps_; ++step) {
      grid.sweep();
    }
    const std::vector<float> expected =
        grid.now.front().has_data ? reference(input, side_, steps_) : std::vector<float>{};
    for (unsigned gpu = 0; gpu < shards.count(); ++gpu) {
      shards.check(verifier, "slab " + std::to_string(gpu), gpu, grid.now[gpu],
                   [&, first = grid.first_cell(gpu)](Count i) { return expected[first + i]; });
    }
  }

private:
  Count side_;
  Count steps_;
  bool is_managed_;
};

const Registered registered = workload_seam.add<Halo>(
    halo, "A five-point stencil on a grid whose rows are split over the GPUs.");

} // namespace
} // namespace laegis::workloads::halo_exchange
