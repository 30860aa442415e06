#include "scenarios/workloads/common/sizing.h"
#include "scenarios/workloads/host/host_rounds.h"

namespace laegis::workloads::host_graph {
namespace {

const Model host_graph = workload_seam.model("host-graph");
const Sizing sizing{host_graph, "32MiB", "4294967295", "Vertices; 0 follows the footprint."};
const Rounds rounds{host_graph};
const Param<Count> skew{host_graph,
                        "workload.skew",
                        "4",
                        {"1", "16"},
                        "An edge ends at vertex n times u to this power, for a uniform u below 1. "
                        "At 1 none is favoured."};

/// A vertex is a line of properties, as in a graph database.
struct Vertex {
  Count weight;
  Count received;
  std::array<std::uint64_t, 6> other_properties;
};
using Edges = std::array<std::uint32_t, 4>;

class HostGraph : public Workload {
public:
  explicit HostGraph(const Config& config)
      : n_(sizing.n(config, 1,
                    [](Count bytes) { return bytes / (sizeof(Vertex) + sizeof(Edges)); })),
        rounds_(rounds.in_all(config)), cores_(rounds.cores(config)), skew_(config[skew]) {}

  void run(Runtime& runtime, Verifier& verifier) override {
    const auto vertices = runtime.allocate<Vertex>(n_);
    const auto edges = runtime.allocate<Edges>(n_, Role::steering);
    const RandomStream values = runtime.random("vertices");
    const RandomStream draws = runtime.random("edges");
    const auto vertex_at = [&](Count i) { return std::bit_cast<Vertex>(random_line(values, i)); };
    runtime.fill(vertices, vertex_at);
    runtime.fill(edges, [&](Count i) { return edges_of(draws, i); });

    run_rounds(runtime, rounds_, [&](Count) {
      cores_.share(runtime, n_, [&](HostCore& core, Count index) {
        const Loaded source = core.load(vertices, index);
        const Loaded ends = core.load(edges, index);
        for (const Count end : ends.value) {
          const Count target = end % n_; // an attack may have changed it
          Loaded vertex = core.load(vertices, target, ends.at);
          vertex.value.received += source.value.weight;
          core.store(vertices, target, vertex.value, std::max(source.at, vertex.at));
        }
      });
    });

    std::vector<Count> received(vertices.has_data ? n_ : 0);
    for (Count source = 0; source < received.size(); ++source) {
      for (const Count target : edges_of(draws, source)) {
        received[target] += rounds_ * vertex_at(source).weight;
      }
    }
    verifier.check("vertices", vertices, [&](Count i) {
      Vertex vertex = vertex_at(i);
      vertex.received += received[i];
      return vertex;
    });
  }

private:
  /// The favoured vertices come first, as in a graph that is sorted by degree.
  Edges edges_of(const RandomStream& draws, Count source) const {
    Edges ends{};
    for (Count i = 0; i < ends.size(); ++i) {
      const Count fraction = draws.word(source * ends.size() + i) >> 32;
      Count scaled = fraction;
      for (Count power = 1; power < skew_; ++power) {
        scaled = scaled * fraction >> 32;
      }
      ends[i] = static_cast<std::uint32_t>(scaled * n_ >> 32);
    }
    return ends;
  }

  Count n_;
  Count rounds_;
  HostCores cores_;
  Count skew_;
};

const Registered registered = workload_seam.add<HostGraph>(
    host_graph, "The CPU adds each vertex's weight to its four neighbours, in a power-law graph.");

} // namespace
} // namespace laegis::workloads::host_graph
