#include "scenarios/workloads/common/sizing.h"
#include "scenarios/workloads/host/host_rounds.h"

#include <numeric>

namespace laegis::workloads::host_chase {
namespace {

const Model host_chase = workload_seam.model("host-chase");
const Sizing sizing{host_chase, "32MiB", "268435456",
                    "Nodes, of a line each; 0 follows the footprint."};
const Rounds rounds{host_chase};

struct Node {
  Count next;
  std::array<std::uint64_t, 7> payload;
};

/// Sattolo's shuffle gives one cycle through all the nodes.
std::vector<Count> random_cycle(const RandomStream& draws, Count n) {
  std::vector<Count> next(n);
  std::iota(next.begin(), next.end(), 0);
  for (Count i = n - 1; i > 0; --i) {
    std::swap(next[i], next[draws.below(i, i)]);
  }
  return next;
}

/// Depends on the order of the nodes, and on every word of each.
Count fold(Count digest, const Node& node) {
  return scramble(std::accumulate(node.payload.begin(), node.payload.end(), digest + node.next));
}

class HostChase : public Workload {
public:
  explicit HostChase(const Config& config)
      : n_(sizing.n(config, 1, [](Count bytes) { return bytes / sizeof(Node); })),
        rounds_(rounds.in_all(config)), cores_(rounds.cores(config)) {}

  void run(Runtime& runtime, Verifier& verifier) override {
    const auto nodes = runtime.allocate<Node>(n_, Role::steering);
    const auto digests = runtime.allocate<Count>(rounds_ * cores_.count);
    const std::vector<Count> next = random_cycle(runtime.random("order"), n_);
    const RandomStream values = runtime.random("nodes");
    const auto node_at = [&](Count i) {
      auto node = std::bit_cast<Node>(random_line(values, i));
      node.next = next[i];
      return node;
    };
    runtime.fill(nodes, node_at);
    runtime.fill(digests, [](Count) { return Count{}; });

    const std::vector<Walk> starts = spread_along(next);
    run_rounds(runtime, rounds_, [&](Count round) {
      std::vector<Walk> walks = starts;
      cores_.share(runtime, n_, [&](HostCore& core, Count) {
        Walk& walk = walks[core.number()];
        const auto [node, at] = core.load(nodes, walk.node, walk.known);
        walk = {node.next % n_, fold(walk.digest, node), at}; // an attack may have changed it
      });
      for (Count core = 0; core < cores_.count; ++core) {
        runtime.write(digests, round * cores_.count + core, {&walks[core].digest, 1});
      }
    });

    verifier.check_against("digests", digests, [&] {
      std::vector<Count> expected(digests.size);
      follow(next, [&](Count core, Count i) { expected[core] = fold(expected[core], node_at(i)); });
      for (Count i = cores_.count; i < expected.size(); ++i) {
        expected[i] = expected[i - cores_.count];
      }
      return expected;
    });
  }

private:
  struct Walk {
    Count node = 0;
    Count digest = 0;
    Time known{};
  };

  /// Visits the nodes in the list's order, each with the core whose stretch it is in.
  template <class Visit>
  void follow(const std::vector<Count>& next, Visit visit) const {
    for (Count core = 0, step = 0, node = 0; core < cores_.count; ++core) {
      for (; step < cores_.first_of(core + 1, n_); ++step, node = next[node]) {
        visit(core, node);
      }
    }
  }

  /// Each core starts where the one before it ends.
  std::vector<Walk> spread_along(const std::vector<Count>& next) const {
    std::vector<Walk> starts;
    follow(next, [&](Count core, Count node) { starts.resize(core + 1, {node}); });
    return starts;
  }

  Count n_;
  Count rounds_;
  HostCores cores_;
};

const Registered registered = workload_seam.add<HostChase>(
    host_chase, "The CPU follows a linked list whose nodes lie in random order, and only reads.");

} // namespace
} // namespace laegis::workloads::host_chase
