#include "scenarios/workloads/host_rounds.h"
#include "scenarios/workloads/sizing.h"

#include <numeric>

namespace laegis::workloads {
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
        rounds_(rounds.in_all(config)) {}

  void run(Runtime& runtime, Verifier& verifier) override {
    const auto nodes = runtime.allocate<Node>(n_, Role::steering);
    const auto digests = runtime.allocate<Count>(rounds_);
    const std::vector<Count> next = random_cycle(runtime.random("order"), n_);
    const RandomStream values = runtime.random("nodes");
    const auto node_at = [&](Count i) {
      auto node = std::bit_cast<Node>(random_line(values, i));
      node.next = next[i];
      return node;
    };
    runtime.fill(nodes, node_at);
    runtime.fill(digests, [](Count) { return Count{}; });

    run_rounds(runtime, rounds_, [&](Count round) {
      store(runtime, digests, round, walk([&](Count i) { return load(runtime, nodes, i); }));
    });

    verifier.check_against("digests", digests,
                           [&] { return std::vector<Count>(rounds_, walk(node_at)); });
  }

private:
  template <class Fetch>
  Count walk(Fetch fetch) const {
    Count digest = 0;
    for (Count step = 0, at = 0; step < n_; ++step) {
      const Node node = fetch(at);
      digest = fold(digest, node);
      at = node.next % n_; // an attack may have changed it
    }
    return digest;
  }

  Count n_;
  Count rounds_;
};

const Registered registered = workload_seam.add<HostChase>(
    host_chase, "The CPU follows a linked list whose nodes lie in random order, and only reads.");

} // namespace
} // namespace laegis::workloads
