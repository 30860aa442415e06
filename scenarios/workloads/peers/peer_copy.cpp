#include "scenarios/workloads/copies/rate_figure.h"
#include "scenarios/workloads/peers/shards.h"

namespace laegis::workloads::peer_copy {
namespace {

const Model peer_copy = workload_seam.model("peer-copy");
const Param<Bytes> size{peer_copy, "workload.size", "16MiB", {"1B", "64GiB"}, "Bytes to copy."};

class PeerCopy : public Workload {
public:
  explicit PeerCopy(const Config& config) : size_(config[size]) {}

  void run(Runtime& runtime, Verifier& verifier) override {
    const Shards shards{runtime, false};
    const auto to = shards.allocate<std::uint8_t>(1, size_.value);
    const auto from = shards.allocate<std::uint8_t>(0, size_.value);
    const auto byte = [bytes = runtime.random("bytes")](Count i) {
      return static_cast<std::uint8_t>(bytes.word(i / 8) >> (8 * (i % 8)));
    };
    shards.fill(0, from, byte);
    runtime.copy(to, from);
    runtime.report(
        rate_figure("gb", static_cast<double>(size_.value) / 1e9, runtime.measured_time()));
    shards.check(verifier, "bytes", 1, to, byte);
  }

private:
  Bytes size_;
};

const Registered registered = workload_seam.add<PeerCopy>(
    peer_copy, "One blocking copy from the first GPU's memory to the second's.");

} // namespace
} // namespace laegis::workloads::peer_copy
