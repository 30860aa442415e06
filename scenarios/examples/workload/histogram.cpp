#include "firmware/runtime/workload.h"

namespace {

using namespace laegis;
using Word = std::uint32_t;

const Model histogram = workload_seam.model("histogram");
const Param<Bytes> input_size{
    histogram, "workload.input", "8MiB", {"4KiB", "8GiB"}, "Size of the samples, 4 bytes each."};
const Param<Count> bin_count{
    histogram, "workload.bins", "4096", {"1", "1073741824"}, "Counters that the samples fall in."};

constexpr Count threads = 256;

BlockTask count_samples(Block& block, Array<Word> samples, Array<Word> bins) {
  const Count first = block.index() * threads;
  const Count count = std::min(threads, samples.size - first);
  std::vector<Word> indices(count);
  block.load(samples.slice(first, count), indices);
  co_await Block::wait();

  for (Word& index : indices) {
    index %= static_cast<Word>(bins.size);
  }
  block.compute(count);
  const std::vector<Word> ones(count, 1);
  block.atomic<std::plus<Word>>(bins, indices, ones);
  co_await Block::wait();
}

class Histogram : public Workload {
public:
  explicit Histogram(const Config& config)
      : samples_(config[input_size].value / sizeof(Word)), bins_(config[bin_count]) {}

  void run(Runtime& runtime, Verifier& verifier) override {
    // Addresses depend on the samples, so they must hold data in timing mode too.
    const auto samples = runtime.allocate<Word>(samples_, Role::steering);
    const auto bins = runtime.allocate<Word>(bins_);
    const RandomStream random = runtime.random("samples");
    const auto sample = [&](Count i) { return static_cast<Word>(random.word(i)); };
    runtime.fill(samples, sample);
    runtime.fill(bins, [](Count) { return Word{0}; });

    runtime.launch({.name = "count_samples",
                    .blocks = divide_up(samples_, threads),
                    .threads_per_block = threads,
                    .body = [=](Block& block) { return count_samples(block, samples, bins); },
                    .arguments = {samples.base, bins.base}});
    runtime.synchronize();

    verifier.check_against("bins", bins, [&] {
      std::vector<Word> expected(bins_);
      for (Count i = 0; i < samples_; ++i) {
        ++expected[sample(i) % bins_];
      }
      return expected;
    });
  }

private:
  Count samples_;
  Count bins_;
};

const Registered registered =
    workload_seam.add<Histogram>(histogram, "Counts random samples into bins, with atomics.");

} // namespace
