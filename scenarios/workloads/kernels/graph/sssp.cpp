#include "scenarios/workloads/common/grids.h"
#include "scenarios/workloads/common/sizing.h"

#include <boost/container/static_vector.hpp>

#include <limits>

namespace laegis::workloads::sssp {
namespace {

const Model sssp = workload_seam.model("sssp");
const Sizing sizing{sssp, "29MiB", "1000000000",
                    "Vertices of the graph; 0 follows the footprint, which includes the mask."};
const Param<Count> round_limit{sssp,
                               "workload.rounds",
                               "15",
                               {"1", "1000000"},
                               "The search stops after this many rounds, or once it has converged. "
                               "It finds the shortest paths of at most so many edges."};

using Flag = std::uint8_t;
using Index = std::uint32_t;

constexpr Count threads = 16;
constexpr Count degree = 2;
constexpr Count rounds_per_check = 5;
constexpr Count bytes_per_vertex =
    (1 + degree) * sizeof(Index) + (degree + 2) * sizeof(float) + sizeof(Flag);
constexpr float unreached = std::numeric_limits<float>::max();

template <class T>
using PerVertex = boost::container::static_vector<T, threads>;

struct RandomGraph {
  Index target(Count edge) const { return static_cast<Index>(targets.below(vertices, edge)); }
  float weight(Count edge) const { return weights.real(edge); }

  Count vertices;
  RandomStream targets;
  RandomStream weights;
};

/// All of them steer: weights decide distances, and distances the mask.
struct Arrays {
  Array<Index> offsets;
  Array<Index> edges;
  Array<float> weights;
  Array<float> distance;
  Array<float> tentative;
  Array<Flag> mask;

  IndexRange vertices_of(Count block) const { return range_of_block(block, threads, offsets.size); }
};

struct Minimum {
  float operator()(float a, float b) const { return std::min(a, b); }
};

BlockTask start_at_source(Block& block, const Arrays& g) {
  const IndexRange own = g.vertices_of(block.index());
  std::array<Flag, threads> flags{};
  std::array<float, threads> distances;
  distances.fill(unreached);
  if (own.first == 0) {
    flags[0] = 1;
    distances[0] = 0;
  }
  block.store(g.mask.slice(own.first, own.count), flags);
  block.store(g.distance.slice(own.first, own.count), distances);
  block.store(g.tentative.slice(own.first, own.count), distances);
  co_await Block::wait();
}

BlockTask relax_edges(Block& block, const Arrays& g) {
  const IndexRange own = g.vertices_of(block.index());
  std::array<Flag, threads> flags;
  block.load(g.mask.slice(own.first, own.count), flags);
  co_await Block::wait();
  block.compute(own.count);
  PerVertex<Index> active;
  for (Count i = 0; i < own.count; ++i) {
    if (flags[i] != 0) {
      active.push_back(static_cast<Index>(own.first + i));
    }
  }
  if (active.empty()) {
    co_return;
  }

  const Indices vertices{active.data(), active.size()};
  std::array<Index, threads> offsets;
  std::array<float, threads> distances;
  flags = {};
  block.scatter(g.mask, vertices, flags);
  block.gather(g.offsets, vertices, offsets);
  block.gather(g.distance, vertices, distances);
  co_await Block::wait();

  std::array<Index, threads> edges;
  std::array<Index, threads> targets;
  std::array<float, threads> offers;
  for (Index edge = 0; edge < degree; ++edge) {
    for (Count i = 0; i < vertices.size(); ++i) {
      edges[i] = offsets[i] + edge;
    }
    block.gather(g.edges, std::span{edges}.first(vertices.size()), targets);
    block.gather(g.weights, std::span{edges}.first(vertices.size()), offers);
    co_await Block::wait();
    for (Count i = 0; i < vertices.size(); ++i) {
      offers[i] += distances[i];
    }
    block.compute(2 * vertices.size());
    block.atomic<Minimum>(g.tentative, std::span{targets}.first(vertices.size()), offers);
    co_await Block::wait();
  }
}

BlockTask accept_offers(Block& block, const Arrays& g) {
  const IndexRange own = g.vertices_of(block.index());
  std::array<float, threads> distances;
  std::array<float, threads> offers;
  block.load(g.distance.slice(own.first, own.count), distances);
  block.load(g.tentative.slice(own.first, own.count), offers);
  co_await Block::wait();

  static constexpr std::array<Flag, 1> set{1};
  for (Count i = 0; i < own.count; ++i) {
    if (offers[i] < distances[i]) {
      distances[i] = offers[i];
      block.store(g.distance.slice(own.first + i, 1), std::span{distances}.subspan(i));
      block.store(g.mask.slice(own.first + i, 1), set);
    }
  }
  block.compute(own.count);
  block.store(g.tentative.slice(own.first, own.count), distances);
  co_await Block::wait();
}

bool any_active(Runtime& runtime, const Array<Flag>& mask) {
  std::vector<Flag> flags(mask.size);
  runtime.read(mask, 0, flags);
  return std::ranges::find(flags, Flag{1}) != flags.end();
}

/// Bellman-Ford over every edge, with no frontier.
std::vector<float> reference(const RandomGraph& graph, Count rounds) {
  std::vector<float> distance(graph.vertices, unreached);
  distance.front() = 0;
  std::vector<float> before;
  for (Count round = 0; round < rounds && distance != before; ++round) {
    before = distance;
    for (Count edge = 0; edge < degree * graph.vertices; ++edge) {
      if (const float start = before[edge / degree]; start != unreached) {
        float& end = distance[graph.target(edge)];
        end = std::min(end, start + graph.weight(edge));
      }
    }
  }
  return distance;
}

class Sssp : public Workload {
public:
  explicit Sssp(const Config& config)
      : n_(sizing.n(config, 1, [](Count bytes) { return bytes / bytes_per_vertex; })),
        rounds_(config[round_limit]) {}

  void run(Runtime& runtime, Verifier& verifier) override {
    const RandomGraph graph{n_, runtime.random("targets"), runtime.random("weights")};
    constexpr ArrayUsage input{Flow::input, Pattern::irregular, Role::steering};
    constexpr ArrayUsage output{Flow::output, Pattern::irregular, Role::steering};
    const Arrays g{
        runtime.allocate<Index>(n_, input),          runtime.allocate<Index>(degree * n_, input),
        runtime.allocate<float>(degree * n_, input), runtime.allocate<float>(n_, output),
        runtime.allocate<float>(n_, output),         runtime.allocate_on_gpu<Flag>(n_, output)};
    // The benchmark copies the mask out, so reading it must not take it from the GPU.
    runtime.advise(g.mask, Advice::read_mostly);
    runtime.fill(g.offsets, [](Count i) { return static_cast<Index>(degree * i); });
    runtime.fill(g.edges, [&](Count i) { return graph.target(i); });
    runtime.fill(g.weights, [&](Count i) { return graph.weight(i); });

    // A kernel outlives its blocks, which can therefore refer to its copy of the arrays.
    const auto launch = [&](const char* name, BlockTask (*body)(Block&, const Arrays&)) {
      runtime.launch({name,
                      divide_up(n_, threads),
                      threads,
                      [=](Block& block) { return body(block, g); },
                      {g.offsets.base, g.edges.base, g.weights.base, g.distance.base,
                       g.tentative.base, g.mask.base}});
    };
    launch("sssp start", start_at_source);
    for (Count round = 1; round <= rounds_; ++round) {
      launch("sssp relax", relax_edges);
      launch("sssp accept", accept_offers);
      if (round % rounds_per_check == 0) {
        runtime.synchronize();
        if (!any_active(runtime, g.mask)) {
          break;
        }
      }
    }
    runtime.synchronize();

    verifier.check_against("distance", g.distance, [&] { return reference(graph, rounds_); });
  }

private:
  Count n_;
  Count rounds_;
};

const Registered registered = workload_seam.add<Sssp>(
    sssp, "Shortest paths from one vertex of a random graph. The CPU reads the frontier's mask "
          "every five rounds.");

} // namespace
} // namespace laegis::workloads::sssp
