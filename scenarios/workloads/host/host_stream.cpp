#include "scenarios/workloads/common/sizing.h"
#include "scenarios/workloads/host/host_rounds.h"

namespace laegis::workloads::host_stream {
namespace {

const Model host_stream = workload_seam.model("host-stream");
const Sizing sizing{host_stream, "32MiB", "3355443200",
                    "Lines of each array; 0 follows the footprint."};
const Rounds rounds{host_stream};

Line add_scaled(Line sum, const Line& addend, Count factor) {
  for (Count i = 0; i < sum.size(); ++i) {
    sum[i] += factor * addend[i];
  }
  return sum;
}

class HostStream : public Workload {
public:
  explicit HostStream(const Config& config)
      : n_(sizing.n(config, 1, [](Count bytes) { return bytes / (2 * sizeof(Line)); })),
        rounds_(rounds.in_all(config)), cores_(rounds.cores(config)) {}

  void run(Runtime& runtime, Verifier& verifier) override {
    const auto a = runtime.allocate<Line>(n_);
    const auto b = runtime.allocate<Line>(n_);
    const RandomStream a_values = runtime.random("a");
    const RandomStream b_values = runtime.random("b");
    runtime.fill(a, [&](Count i) { return random_line(a_values, i); });
    runtime.fill(b, [&](Count i) { return random_line(b_values, i); });

    run_rounds(runtime, rounds_, [&](Count) {
      cores_.share(runtime, n_, [&](HostCore& core, Count i) {
        const Loaded sum = core.load(a, i);
        const Loaded addend = core.load(b, i);
        core.store(a, i, add_scaled(sum.value, addend.value, 3), std::max(sum.at, addend.at));
      });
    });

    verifier.check("a", a, [&](Count i) {
      return add_scaled(random_line(a_values, i), random_line(b_values, i), 3 * rounds_);
    });
  }

private:
  Count n_;
  Count rounds_;
  HostCores cores_;
};

const Registered registered = workload_seam.add<HostStream>(
    host_stream, "The CPU streams a += 3b through its cache, a line at a time.");

} // namespace
} // namespace laegis::workloads::host_stream
