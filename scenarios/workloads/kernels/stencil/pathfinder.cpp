#include "models/base/config/former_value.h"
#include "scenarios/workloads/common/background_reference.h"
#include "scenarios/workloads/common/sizing.h"
#include "scenarios/workloads/kernels/stencil/halo.h"

namespace laegis::workloads::pathfinder {
namespace {

const Model pathfinder = workload_seam.model("pathfinder");
const Sizing sizing{pathfinder, "39258KiB", "534199912",
                    "Columns of the wall; 0 follows the footprint."};
const Param<Count> wall_height{
    pathfinder, "workload.rows", "200", {"2", "200"}, "Rows of the wall."};
const FormerValue former_height{pathfinder, wall_height.key(), "200"};
const Param<Count> pyramid_height{
    pathfinder, "workload.rows_per_launch", "10", {"1", "100"}, "Rodinia's pyramid height."};
const FormerValue former_pyramid{pathfinder, pyramid_height.key(), "10"};

using Cost = std::int32_t;

constexpr Count threads = 256;

Cost cost_of(RandomStream wall, Count cell) { return static_cast<Cost>(wall.below(10, cell)); }

/// Each row uses up one column of the halo on either side.
BlockTask descend(Block& block, Matrix<Cost> wall, IndexRange rows, Count columns_per_block,
                  Array<Cost> from, Array<Cost> to) {
  const IndexRange own = range_of_block(block.index(), columns_per_block, wall.columns);
  IndexRange known = with_halo(own, rows.count, wall.columns);
  std::array<Cost, threads> totals;
  block.load(from.slice(known.first, known.count), totals);
  co_await Block::wait();

  std::array<Cost, threads> costs;
  for (Count row = rows.first; row < rows.end(); ++row) {
    const IndexRange columns = with_halo(own, rows.end() - row - 1, wall.columns);
    block.load(wall.tile({row, 1}, columns), costs);
    co_await Block::wait();
    if (to.has_data) {
      for (Count i = 0; i < columns.count; ++i) {
        const IndexRange parents = with_halo({columns.first + i - known.first, 1}, 1, known.count);
        costs[i] += std::ranges::min(std::span{totals}.subspan(parents.first, parents.count));
      }
      totals = costs;
    }
    known = columns;
    block.compute(3 * columns.count);
  }
  block.store(to.slice(own.first, own.count), totals);
  co_await Block::wait();
}

std::vector<Cost> reference(Count n, Count height, RandomStream wall) {
  std::vector<Cost> above(n, 0);
  std::vector<Cost> totals(n);
  for (Count y = 0; y < height; ++y, above.swap(totals)) {
    for (Count x = 0; x < n; ++x) {
      totals[x] = cost_of(wall, y * n + x) +
                  std::min({above[x > 0 ? x - 1 : x], above[x], above[x + 1 < n ? x + 1 : x]});
    }
  }
  return above;
}

class Pathfinder : public Workload {
public:
  explicit Pathfinder(const Config& config)
      : height_(config[wall_height]), rows_per_launch_(config[pyramid_height]),
        n_(sizing.n(config, 1,
                    [this](Count bytes) { return bytes / ((height_ + 1) * sizeof(Cost)); })) {}

  void run(Runtime& runtime, Verifier& verifier) override {
    // The top row starts out as the result, so the wall holds only the rest.
    const Count wall_rows = height_ - 1;
    const Count columns_per_block = threads - 2 * rows_per_launch_;
    auto from = runtime.allocate<Cost>(n_, {Flow::both});
    auto to = runtime.allocate<Cost>(n_, {Flow::output});
    const Matrix<Cost> wall{runtime.allocate<Cost>(wall_rows * n_, {Flow::input}), n_};
    const RandomStream costs = runtime.random("wall");
    runtime.fill(from, [&](Count i) { return cost_of(costs, i); });
    runtime.fill(wall.cells, [&](Count i) { return cost_of(costs, n_ + i); });
    const auto expected = start_reference(
        runtime, [costs, n = n_, height = height_] { return reference(n, height, costs); });

    for (Count launch = 0; launch * rows_per_launch_ < wall_rows; ++launch) {
      const IndexRange rows = range_of_block(launch, rows_per_launch_, wall_rows);
      runtime.launch(
          {"pathfinder",
           divide_up(n_, columns_per_block),
           threads,
           [=](Block& block) { return descend(block, wall, rows, columns_per_block, from, to); },
           {wall.cells.base, from.base, to.base}});
      std::swap(from, to);
    }
    runtime.synchronize();

    verifier.check_against("result", from, expected);
  }

private:
  Count height_;
  Count rows_per_launch_;
  Count n_;
};

const Registered registered = workload_seam.add<Pathfinder>(
    pathfinder, "The cheapest paths down a wall of costs. Each launch reads some new rows, once.");

} // namespace
} // namespace laegis::workloads::pathfinder
