#include "scenarios/workloads/common/grids.h"
#include "scenarios/workloads/common/sizing.h"
#include "scenarios/workloads/kernels/graph/bfs_graph.h"

namespace laegis::workloads::bfs {
namespace {

using namespace bfs_graph;

const Model bfs = workload_seam.model("bfs");
const Sizing sizing{bfs, "9984KiB", "400000000", "Nodes of the graph; 0 follows the footprint."};

constexpr Count threads = 512;

using Flag = std::uint8_t;

struct Arrays {
  Array<Node> nodes;
  Array<Index> edges;
  Array<Flag> frontier;
  Array<Flag> next;
  Array<Flag> visited;
  Array<std::int32_t> cost;
  Array<Flag> again;
};

std::vector<Index> set_in(std::span<const Flag> flags, IndexRange own) {
  std::vector<Index> indices;
  for (Count i = 0; i < own.count; ++i) {
    if (flags[i] != 0) {
      indices.push_back(static_cast<Index>(own.first + i));
    }
  }
  return indices;
}

BlockTask expand_frontier(Block& block, Arrays g) {
  const IndexRange own = range_of_block(block.index(), threads, g.nodes.size);
  std::array<Flag, threads> flags;
  block.load(g.frontier.slice(own.first, own.count), flags);
  co_await Block::wait();
  block.compute(own.count);
  const std::vector<Index> active = set_in(flags, own);
  if (active.empty()) {
    co_return;
  }

  std::vector<Node> nodes(active.size());
  std::vector<std::int32_t> costs(active.size());
  flags = {};
  block.scatter(g.frontier, active, flags);
  block.gather(g.nodes, active, nodes);
  block.gather(g.cost, active, costs);
  co_await Block::wait();

  std::vector<std::int32_t> offered;
  for (Count i = 0; i < nodes.size(); ++i) {
    offered.insert(offered.end(), nodes[i].edges, costs[i] + 1);
  }
  std::vector<Index> targets(offered.size());
  for (Count i = 0, done = 0; i < nodes.size(); done += nodes[i++].edges) {
    block.load(g.edges.slice(nodes[i].first_edge, nodes[i].edges),
               std::span{targets}.subspan(done));
  }
  co_await Block::wait();

  std::vector<Flag> seen(targets.size());
  block.gather(g.visited, targets, seen);
  co_await Block::wait();

  Count fresh = 0;
  for (Count i = 0; i < seen.size(); ++i) {
    if (seen[i] == 0) {
      targets[fresh] = targets[i];
      offered[fresh++] = offered[i];
    }
  }
  targets.resize(fresh);
  block.compute(4 * seen.size());
  seen.assign(fresh, 1);
  // All of a level offer the same cost, so the order of these writes does not matter.
  block.scatter(g.cost, targets, offered);
  block.scatter(g.next, targets, seen);
  co_await Block::wait();
}

BlockTask advance_frontier(Block& block, Arrays g) {
  const IndexRange own = range_of_block(block.index(), threads, g.nodes.size);
  std::array<Flag, threads> flags;
  block.load(g.next.slice(own.first, own.count), flags);
  co_await Block::wait();
  block.compute(own.count);
  const std::vector<Index> reached = set_in(flags, own);
  if (reached.empty()) {
    co_return;
  }

  const std::vector<Flag> ones(reached.size(), 1);
  flags = {};
  block.scatter(g.frontier, reached, ones);
  block.scatter(g.visited, reached, ones);
  block.store(g.again.slice(0, 1), ones);
  block.scatter(g.next, reached, flags);
  co_await Block::wait();
}

class Bfs : public Workload {
public:
  explicit Bfs(const Config& config)
      : n_(sizing.n(config, 1, [](Count bytes) { return bytes / bytes_per_node; })) {}

  void run(Runtime& runtime, Verifier& verifier) override {
    const RandomGraph graph{n_, runtime.random("degrees"), runtime.random("targets")};
    const auto steering = [](Flow flow) {
      return ArrayUsage{flow, Pattern::irregular, Role::steering};
    };
    const Arrays g{runtime.allocate<Node>(n_, steering(Flow::input)),
                   runtime.allocate<Index>(graph.edges, steering(Flow::input)),
                   runtime.allocate<Flag>(n_, steering(Flow::both)),
                   runtime.allocate<Flag>(n_, steering(Flow::output)),
                   runtime.allocate<Flag>(n_, steering(Flow::both)),
                   runtime.allocate<std::int32_t>(n_, {Flow::both, Pattern::irregular}),
                   runtime.allocate<Flag>(1, steering(Flow::output))};
    const auto only_source = [](Count i) { return static_cast<Flag>(i == 0); };
    const auto clear = [](Count) { return Flag{0}; };
    runtime.fill(g.nodes, [&](Count i) { return graph.nodes[i]; });
    runtime.fill(g.edges, [&](Count i) { return graph.target(i); });
    runtime.fill(g.frontier, only_source);
    runtime.fill(g.next, clear);
    runtime.fill(g.visited, only_source);
    runtime.fill(g.cost, [](Count i) { return i == 0 ? 0 : unreached; });

    const Count blocks = divide_up(n_, threads);
    for (std::array<Flag, 1> again{1}; again[0] != 0; runtime.read(g.again, 0, again)) {
      runtime.fill(g.again, clear);
      runtime.launch({"bfs expand",
                      blocks,
                      threads,
                      [=](Block& block) { return expand_frontier(block, g); },
                      {g.nodes.base, g.edges.base, g.frontier.base, g.next.base, g.visited.base,
                       g.cost.base}});
      runtime.launch({"bfs advance",
                      blocks,
                      threads,
                      [=](Block& block) { return advance_frontier(block, g); },
                      {g.frontier.base, g.next.base, g.visited.base, g.again.base}});
      runtime.synchronize();
    }

    verifier.check_against("cost", g.cost, [&] { return reference(graph); });
  }

private:
  Count n_;
};

const Registered registered = workload_seam.add<Bfs>(
    bfs,
    "Breadth-first search of a random graph, level by level. The CPU reads a flag after each.");

} // namespace
} // namespace laegis::workloads::bfs
