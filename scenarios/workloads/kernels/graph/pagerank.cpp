#include "scenarios/workloads/common/grids.h"
#include "scenarios/workloads/common/sizing.h"
#include "scenarios/workloads/kernels/graph/bfs_graph.h"

namespace laegis::workloads::pagerank {
namespace {

using bfs_graph::Index;
using bfs_graph::Node;
using bfs_graph::RandomGraph;

const Model pagerank = workload_seam.model("pagerank");
const Sizing sizing{pagerank, "10MiB", "400000000",
                    "Vertices of the graph; 0 follows the footprint."};
const Param<Count> iterations{
    pagerank, "workload.iterations", "4", {"1", "10000"}, "Iterations, of two launches each."};

/// In fixed point, so that a sum does not depend on the order of its terms.
using Rank = std::uint32_t;

constexpr Count threads = 256;
constexpr Count mean_degree = 6;
constexpr Count bytes_per_vertex = sizeof(Node) + mean_degree * sizeof(Index) + 2 * sizeof(Rank);
constexpr Rank mean_rank = 1U << 20;
constexpr Count damping_percent = 85;

constexpr Rank damped(Rank received) {
  return static_cast<Rank>(((100 - damping_percent) * mean_rank + damping_percent * received) /
                           100);
}

struct Arrays {
  Array<Node> nodes;
  Array<Index> edges;
  Array<Rank> rank;
  Array<Rank> received;

  IndexRange vertices_of(Count block) const { return range_of_block(block, threads, nodes.size); }
};

BlockTask start_evenly(Block& block, const Arrays& g) {
  const IndexRange own = g.vertices_of(block.index());
  std::array<Rank, threads> ranks;
  ranks.fill(mean_rank);
  block.store(g.rank.slice(own.first, own.count), ranks);
  co_await Block::wait();
}

BlockTask push_shares(Block& block, const Arrays& g) {
  const IndexRange own = g.vertices_of(block.index());
  std::array<Node, threads> nodes;
  std::array<Rank, threads> ranks{};
  block.load(g.nodes.slice(own.first, own.count), nodes);
  block.load(g.rank.slice(own.first, own.count), ranks);
  co_await Block::wait();

  std::array<Index, threads> edges;
  std::array<Index, threads> targets;
  std::array<Rank, threads> shares;
  // In each step, every thread that has an edge left follows it.
  for (Index step = 0;; ++step) {
    Count active = 0;
    for (Count i = 0; i < own.count; ++i) {
      if (step < nodes[i].edges) {
        edges[active] = nodes[i].first_edge + step;
        shares[active++] = ranks[i] / nodes[i].edges;
      }
    }
    if (active == 0) {
      co_return;
    }
    block.gather(g.edges, std::span{edges}.first(active), targets);
    co_await Block::wait();
    block.compute(2 * active);
    block.atomic<std::plus<Rank>>(g.received, std::span{targets}.first(active), shares);
    co_await Block::wait();
  }
}

BlockTask update_ranks(Block& block, const Arrays& g) {
  const IndexRange own = g.vertices_of(block.index());
  std::array<Rank, threads> ranks{};
  block.load(g.received.slice(own.first, own.count), ranks);
  co_await Block::wait();

  static constexpr std::array<Rank, threads> nothing{};
  std::ranges::transform(ranks, ranks.begin(), damped);
  block.compute(2 * own.count);
  block.store(g.rank.slice(own.first, own.count), ranks);
  block.store(g.received.slice(own.first, own.count), nothing);
  co_await Block::wait();
}

std::vector<Rank> reference(const RandomGraph& graph, Count rounds) {
  std::vector<Rank> rank(graph.nodes.size(), mean_rank);
  for (Count round = 0; round < rounds; ++round) {
    std::vector<Rank> received(rank.size());
    for (Count vertex = 0; vertex < rank.size(); ++vertex) {
      const Node node = graph.nodes[vertex];
      for (Count edge = node.first_edge; edge < node.first_edge + node.edges; ++edge) {
        received[graph.target(edge)] += rank[vertex] / node.edges;
      }
    }
    std::ranges::transform(received, rank.begin(), damped);
  }
  return rank;
}

class PageRank : public Workload {
public:
  explicit PageRank(const Config& config)
      : n_(sizing.n(config, 1, [](Count bytes) { return bytes / bytes_per_vertex; })),
        iterations_(config[iterations]) {}

  void run(Runtime& runtime, Verifier& verifier) override {
    const RandomGraph graph{n_, runtime.random("degrees"), runtime.random("targets")};
    const Arrays g{
        runtime.allocate<Node>(n_, {Flow::input, Pattern::regular, Role::steering}),
        runtime.allocate<Index>(graph.edges, {Flow::input, Pattern::irregular, Role::steering}),
        runtime.allocate<Rank>(n_, {Flow::output}),
        runtime.allocate<Rank>(n_, {Flow::output, Pattern::irregular})};
    runtime.fill(g.nodes, [&](Count i) { return graph.nodes[i]; });
    runtime.fill(g.edges, [&](Count i) { return graph.target(i); });

    const auto launch = [&](const char* name, BlockTask (*body)(Block&, const Arrays&),
                            std::vector<VirtAddr> arguments) {
      runtime.launch({name, divide_up(n_, threads), threads,
                      [=](Block& block) { return body(block, g); }, std::move(arguments)});
    };
    launch("pagerank start", start_evenly, {g.rank.base});
    for (Count round = 0; round < iterations_; ++round) {
      launch("pagerank push", push_shares,
             {g.nodes.base, g.edges.base, g.rank.base, g.received.base});
      launch("pagerank update", update_ranks, {g.rank.base, g.received.base});
    }
    runtime.synchronize();

    verifier.check_against("rank", g.rank, [&] { return reference(graph, iterations_); });
  }

private:
  Count n_;
  Count iterations_;
};

const Registered registered =
    workload_seam.add<PageRank>(pagerank, "PageRank of a random graph. Each vertex adds a share of "
                                          "its rank to its neighbours', with atomics.");

} // namespace
} // namespace laegis::workloads::pagerank
