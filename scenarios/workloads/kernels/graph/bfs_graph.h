#pragma once

#include "models/base/util/random.h"
#include "models/base/util/units.h"

#include <queue>
#include <vector>

/// The input of `bfs` and `pagerank`, and the plain reference of `bfs`.
namespace laegis::workloads::bfs_graph {

inline constexpr Count bytes_per_node = 39; // with six edges
inline constexpr std::int32_t unreached = -1;

using Index = std::uint32_t;

struct Node {
  Index first_edge;
  Index edges;
};

/// Each node has 2 to 10 edges to nodes drawn at random.
struct RandomGraph {
  RandomGraph(Count size, RandomStream degrees, RandomStream edge_targets) : targets(edge_targets) {
    nodes.reserve(size);
    for (Count i = 0; i < size; ++i) {
      nodes.push_back({static_cast<Index>(edges), static_cast<Index>(2 + degrees.below(9, i))});
      edges += nodes.back().edges;
    }
  }

  Index target(Count edge) const { return static_cast<Index>(targets.below(nodes.size(), edge)); }

  RandomStream targets;
  std::vector<Node> nodes;
  Count edges = 0;
};

inline std::vector<std::int32_t> reference(const RandomGraph& graph) {
  std::vector<std::int32_t> cost(graph.nodes.size(), unreached);
  cost.front() = 0;
  for (std::queue<Index> open{{0}}; !open.empty(); open.pop()) {
    const Node node = graph.nodes[open.front()];
    for (Count edge = node.first_edge; edge < node.first_edge + node.edges; ++edge) {
      if (const Index target = graph.target(edge); cost[target] == unreached) {
        cost[target] = cost[open.front()] + 1;
        open.push(target);
      }
    }
  }
  return cost;
}

} // namespace laegis::workloads::bfs_graph
