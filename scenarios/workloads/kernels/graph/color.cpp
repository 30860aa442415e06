#include "scenarios/workloads/common/grids.h"
#include "scenarios/workloads/common/sizing.h"

#include <boost/container/static_vector.hpp>

#include <numeric>

namespace laegis::workloads::color {
namespace {

const Model color = workload_seam.model("color");
const Sizing sizing{color, "31250KiB", "30000", "Side of the mesh; 0 follows the footprint."};

using Index = std::uint32_t;
using Priority = std::uint32_t;
using Color = std::int32_t;

constexpr Count threads = 256;
constexpr Count most_edges = 4;
constexpr Count bytes_per_vertex =
    (1 + most_edges) * sizeof(Index) + 2 * sizeof(Priority) + sizeof(Color);
constexpr Color uncolored = -1;

template <class T>
using PerThread = std::array<T, threads>;

/// A square mesh in compressed rows. No two vertices have one priority, and none has 0.
struct Mesh {
  Mesh(Count side, const RandomStream& draws) : priorities(side * side) {
    std::iota(priorities.begin(), priorities.end(), 1);
    for (Count vertex = 0; vertex < side * side; ++vertex) {
      std::swap(priorities[vertex], priorities[draws.below(vertex + 1, vertex)]);
      link_if(vertex >= side, vertex - side);
      link_if(vertex % side > 0, vertex - 1);
      link_if(vertex % side < side - 1, vertex + 1);
      link_if(vertex / side < side - 1, vertex + side);
      offsets.push_back(static_cast<Index>(edges.size()));
    }
  }

  void link_if(bool exists, Count neighbour) {
    if (exists) {
      edges.push_back(static_cast<Index>(neighbour));
    }
  }

  std::vector<Priority> priorities;
  std::vector<Index> offsets{0};
  std::vector<Index> edges;
};

struct Arrays {
  Array<Index> offsets;
  Array<Index> edges;
  Array<Priority> priorities;
  Array<Color> colors;
  Array<Priority> rivals; // the highest among a vertex's uncolored neighbours
  Array<Index> again;

  IndexRange vertices_of(Count block) const { return range_of_block(block, threads, colors.size); }
};

BlockTask find_rivals(Block& block, const Arrays& g) {
  const IndexRange own = g.vertices_of(block.index());
  PerThread<Color> colors;
  block.load(g.colors.slice(own.first, own.count), colors);
  co_await Block::wait();
  block.compute(own.count);
  if (std::count(colors.begin(), colors.begin() + own.count, uncolored) == 0) {
    co_return;
  }
  std::array<Index, threads + 1> offsets;
  block.load(g.offsets.slice(own.first, own.count + 1), offsets);
  co_await Block::wait();

  PerThread<Priority> rivals{};
  // In each step, every uncolored thread that has an edge left follows it.
  for (Index step = 0; step < most_edges; ++step) {
    boost::container::static_vector<Count, threads> active;
    PerThread<Index> edges;
    for (Count i = 0; i < own.count; ++i) {
      if (colors[i] == uncolored && offsets[i] + step < offsets[i + 1]) {
        edges[active.size()] = offsets[i] + step;
        active.push_back(i);
      }
    }
    PerThread<Index> neighbours;
    block.gather(g.edges, std::span{edges}.first(active.size()), neighbours);
    co_await Block::wait();
    PerThread<Color> their_colors;
    block.gather(g.colors, std::span{neighbours}.first(active.size()), their_colors);
    co_await Block::wait();

    Count open = 0;
    for (Count i = 0; i < active.size(); ++i) {
      if (their_colors[i] == uncolored) {
        neighbours[open] = neighbours[i];
        active[open++] = active[i];
      }
    }
    PerThread<Priority> priorities;
    block.gather(g.priorities, std::span{neighbours}.first(open), priorities);
    co_await Block::wait();
    for (Count i = 0; i < open; ++i) {
      rivals[active[i]] = std::max(rivals[active[i]], priorities[i]);
    }
    block.compute(3 * active.size());
  }
  block.store(g.rivals.slice(own.first, own.count), rivals);
  co_await Block::wait();
}

BlockTask color_winners(Block& block, const Arrays& g, Color round) {
  const IndexRange own = g.vertices_of(block.index());
  PerThread<Color> colors;
  PerThread<Priority> priorities;
  PerThread<Priority> rivals;
  block.load(g.colors.slice(own.first, own.count), colors);
  block.load(g.priorities.slice(own.first, own.count), priorities);
  block.load(g.rivals.slice(own.first, own.count), rivals);
  co_await Block::wait();

  PerThread<Index> winners;
  Count won = 0;
  bool lost = false;
  for (Count i = 0; i < own.count; ++i) {
    if (colors[i] == uncolored && priorities[i] > rivals[i]) {
      winners[won++] = static_cast<Index>(own.first + i);
    } else {
      lost |= colors[i] == uncolored;
    }
  }
  block.compute(2 * own.count);
  colors.fill(round);
  block.scatter(g.colors, std::span{winners}.first(won), colors);
  static constexpr std::array<Index, 1> set{1};
  if (lost) {
    block.store(g.again.slice(0, 1), set);
  }
  co_await Block::wait();
}

/// Without rounds: a vertex's color is one more than any of its neighbours of higher priority has.
std::vector<Color> reference(const Mesh& mesh) {
  std::vector<Index> highest_first(mesh.priorities.size());
  for (Index vertex = 0; vertex < highest_first.size(); ++vertex) {
    highest_first[highest_first.size() - mesh.priorities[vertex]] = vertex;
  }
  std::vector<Color> colors(highest_first.size(), uncolored);
  for (const Index vertex : highest_first) {
    colors[vertex] = 0;
    for (Index edge = mesh.offsets[vertex]; edge < mesh.offsets[vertex + 1]; ++edge) {
      colors[vertex] = std::max(colors[vertex], colors[mesh.edges[edge]] + 1);
    }
  }
  return colors;
}

class Coloring : public Workload {
public:
  explicit Coloring(const Config& config)
      : side_(sizing.n(config, 2,
                       [](Count bytes) { return square_side(bytes / bytes_per_vertex, 1); })) {}

  void run(Runtime& runtime, Verifier& verifier) override {
    const Mesh mesh{side_, runtime.random("priorities")};
    const Count n = side_ * side_;
    const auto use = [](Flow flow, Pattern pattern) {
      return ArrayUsage{flow, pattern, Role::steering};
    };
    const Arrays g{runtime.allocate<Index>(n + 1, use(Flow::input, Pattern::regular)),
                   runtime.allocate<Index>(mesh.edges.size(), use(Flow::input, Pattern::irregular)),
                   runtime.allocate<Priority>(n, use(Flow::input, Pattern::irregular)),
                   runtime.allocate<Color>(n, use(Flow::both, Pattern::irregular)),
                   runtime.allocate<Priority>(n, use(Flow::output, Pattern::regular)),
                   runtime.allocate<Index>(1, use(Flow::output, Pattern::irregular))};
    runtime.fill(g.offsets, [&](Count i) { return mesh.offsets[i]; });
    runtime.fill(g.edges, [&](Count i) { return mesh.edges[i]; });
    runtime.fill(g.priorities, [&](Count i) { return mesh.priorities[i]; });
    runtime.fill(g.colors, [](Count) { return uncolored; });

    const Count blocks = divide_up(n, threads);
    std::array<Index, 1> again{1};
    // An attack may have given two neighbours one priority, so that neither ever wins.
    for (Color round = 0; again[0] != 0 && round < most_rounds; ++round) {
      runtime.fill(g.again, [](Count) { return Index{0}; });
      runtime.launch(
          {"color rivals",
           blocks,
           threads,
           [=](Block& block) { return find_rivals(block, g); },
           {g.offsets.base, g.edges.base, g.priorities.base, g.colors.base, g.rivals.base}});
      runtime.launch({"color winners",
                      blocks,
                      threads,
                      [=](Block& block) { return color_winners(block, g, round); },
                      {g.priorities.base, g.colors.base, g.rivals.base, g.again.base}});
      runtime.synchronize();
      runtime.read(g.again, 0, again);
    }

    verifier.check_against("colors", g.colors, [&] { return reference(mesh); });
  }

private:
  /// Far more than the longest path of falling priorities in any mesh that fits.
  static constexpr Color most_rounds = 100;

  Count side_;
};

const Registered registered = workload_seam.add<Coloring>(
    color, "Colors a mesh. In each round, the vertices that outrank their uncolored neighbours "
           "take a new color.");

} // namespace
} // namespace laegis::workloads::color
