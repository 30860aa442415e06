#include "scenarios/workloads/common/grids.h"
#include "scenarios/workloads/common/sizing.h"

namespace laegis::workloads::triad {
namespace {

const Model triad = workload_seam.model("triad");
const Sizing sizing{triad, "12MiB", "35791394133",
                    "Elements of each array; 0 follows the footprint."};

constexpr Count threads = 256;
constexpr float scalar = 3;

BlockTask triad_block(Block& block, Array<float> a, Array<float> b, Array<float> c) {
  const IndexRange own = range_of_block(block.index(), threads, a.size);
  std::array<float, threads> sum;
  std::array<float, threads> scaled;
  block.load(b.slice(own.first, own.count), sum);
  block.load(c.slice(own.first, own.count), scaled);
  co_await Block::wait();

  if (a.has_data) {
    std::transform(sum.begin(), sum.begin() + own.count, scaled.begin(), sum.begin(),
                   [](float left, float right) { return left + scalar * right; });
  }
  block.compute(2 * own.count);
  block.store(a.slice(own.first, own.count), sum);
  co_await Block::wait();
}

class Triad : public Workload {
public:
  explicit Triad(const Config& config)
      : n_(sizing.n(config, 1, [](Count bytes) { return bytes / (3 * sizeof(float)); })) {}

  void run(Runtime& runtime, Verifier& verifier) override {
    const auto a = runtime.allocate<float>(n_, {Flow::output});
    const auto b = runtime.allocate<float>(n_, {Flow::input});
    const auto c = runtime.allocate<float>(n_, {Flow::input});
    const RandomStream b_values = runtime.random("b");
    const RandomStream c_values = runtime.random("c");
    runtime.fill(a, [](Count) { return 1.0F; });
    runtime.fill(b, [&](Count i) { return b_values.real(i); });
    runtime.fill(c, [&](Count i) { return c_values.real(i); });

    runtime.launch({"triad",
                    divide_up(n_, threads),
                    threads,
                    [=](Block& block) { return triad_block(block, a, b, c); },
                    {a.base, b.base, c.base}});
    runtime.synchronize();

    verifier.check("a", a, [&](Count i) { return b_values.real(i) + scalar * c_values.real(i); });
  }

private:
  Count n_;
};

const Registered registered =
    workload_seam.add<Triad>(triad, "STREAM's triad, a = b + 3c: three arrays, each read once.");

} // namespace
} // namespace laegis::workloads::triad
