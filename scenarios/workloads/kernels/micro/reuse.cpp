#include "scenarios/workloads/common/grids.h"
#include "scenarios/workloads/common/sizing.h"

namespace laegis::workloads::reuse {
namespace {

const Model reuse = workload_seam.model("reuse");
const Sizing sizing{reuse, "4MiB", "53687091200",
                    "Elements of each array; 0 follows the footprint."};

using Element = std::uint32_t;
constexpr Count per_block = 1024;

BlockTask add_indices(Block& block, Array<Element> array) {
  const IndexRange own = range_of_block(block.index(), per_block, array.size);
  std::array<Element, per_block> values;
  block.load(array.slice(own.first, own.count), values);
  co_await Block::wait();

  for (Count i = 0; array.has_data && i < own.count; ++i) {
    values[i] += static_cast<Element>(own.first + i);
  }
  block.compute(own.count);
  block.store(array.slice(own.first, own.count), values);
  co_await Block::wait();
}

class Reuse : public Workload {
public:
  explicit Reuse(const Config& config)
      : n_(sizing.n(config, 1, [](Count bytes) { return bytes / (2 * sizeof(Element)); })) {}

  void run(Runtime& runtime, Verifier& verifier) override {
    const auto touch_on_gpu = [&](Array<Element> array) {
      runtime.launch({"add indices",
                      divide_up(n_, per_block),
                      256,
                      [=](Block& block) { return add_indices(block, array); },
                      {array.base}});
      runtime.synchronize();
    };
    const auto old = runtime.allocate<Element>(n_, {Flow::both});
    const RandomStream values = runtime.random("old");
    runtime.fill(old, [&](Count i) { return static_cast<Element>(values.word(i)); });
    touch_on_gpu(old);
    runtime.free(old);

    const auto first_on_cpu = runtime.allocate<Element>(n_, {Flow::output});
    const auto first_on_gpu = runtime.allocate<Element>(n_, {Flow::output});
    verifier.check("first_on_cpu", first_on_cpu, [](Count) { return Element{0}; });
    touch_on_gpu(first_on_gpu);
    verifier.check("first_on_gpu", first_on_gpu, [](Count i) { return static_cast<Element>(i); });
  }

private:
  Count n_;
};

const Registered registered = workload_seam.add<Reuse>(
    reuse, "Frees an array that both processors have written, and expects zeros in the next two.");

} // namespace
} // namespace laegis::workloads::reuse
