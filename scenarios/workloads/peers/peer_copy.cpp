#include "scenarios/workloads/common/grids.h"
#include "scenarios/workloads/copies/rate_figure.h"
#include "scenarios/workloads/peers/shards.h"

namespace laegis::workloads::peer_copy {
namespace {

const Model peer_copy = workload_seam.model("peer-copy");
const Param<Bytes> size{peer_copy, "workload.size", "16MiB", {"1B", "64GiB"}, "Bytes to copy."};
const Param<bool> by_kernel{peer_copy, "workload.by_kernel", false,
                            "Whether a kernel stores the bytes, which needs a link."};

constexpr Count bytes_per_block = 16384;

BlockTask copy_block(Block& block, Array<std::uint8_t> to, Array<std::uint8_t> from) {
  const IndexRange own = range_of_block(block.index(), bytes_per_block, to.size);
  std::array<std::uint8_t, bytes_per_block> bytes;
  block.load(from.slice(own.first, own.count), bytes);
  co_await Block::wait();
  block.store(to.slice(own.first, own.count), bytes);
  co_await Block::wait();
}

class PeerCopy : public Workload {
public:
  explicit PeerCopy(const Config& config) : size_(config[size]), by_kernel_(config[by_kernel]) {}

  void run(Runtime& runtime, Verifier& verifier) override {
    const Shards shards{runtime, false};
    const auto to = shards.allocate<std::uint8_t>(1, size_.value);
    const auto from = shards.allocate<std::uint8_t>(0, size_.value);
    const auto byte = [bytes = runtime.random("bytes")](Count i) {
      return static_cast<std::uint8_t>(bytes.word(i / 8) >> (8 * (i % 8)));
    };
    shards.fill(0, from, byte);
    if (by_kernel_ && !runtime.has_peer_link()) {
      runtime.machine().context.config.refuse(by_kernel.key(), "this peer.model has no link");
    }
    if (by_kernel_) {
      const auto copy = [&](Count bytes) {
        runtime.launch({"copy", divide_up(bytes, bytes_per_block), 256,
                        [=](Block& block) { return copy_block(block, to.part(0, bytes), from); }});
      };
      runtime.measure(false);
      copy(1); // which loads its module
      runtime.measure(true);
      copy(to.size);
      runtime.synchronize();
    } else {
      runtime.copy(to, from);
    }
    runtime.report(
        rate_figure("gb", static_cast<double>(size_.value) / 1e9, runtime.measured_time()));
    shards.check(verifier, "bytes", 1, to, byte);
  }

private:
  Bytes size_;
  bool by_kernel_;
};

const Registered registered =
    workload_seam.add<PeerCopy>(peer_copy, "One copy from the first GPU's memory to the second's.");

} // namespace
} // namespace laegis::workloads::peer_copy
