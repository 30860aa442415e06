#include "scenarios/workloads/common/grids.h"
#include "scenarios/workloads/common/sizing.h"

namespace laegis::workloads::pingpong {
namespace {

const Model pingpong = workload_seam.model("pingpong");
const Sizing sizing{pingpong, "4MiB", "104857600", "Pages of the array; 0 follows the footprint."};
const Param<Count> rounds{
    pingpong, "workload.rounds", "4", {"1", "1000000"}, "Turns that each side takes."};
const Param<Count> stride{pingpong,
                          "workload.stride",
                          "1",
                          {"1", "1000000"},
                          "The CPU writes one page in this many, a different one each round."};
const Choice hint{pingpong,
                  "workload.hint",
                  {"none", "prefetch-async", "read-mostly", "preferred-location"},
                  "What the program tells the driver about the array."};

using Word = std::uint32_t;
constexpr Count threads = 256;
constexpr Count words_per_page = page_size.value / sizeof(Word);

// The two steps do not commute, so a lost or stale write shows in the output.
constexpr Word gpu_step(Word value) { return value * 2654435761U + 1; }
constexpr Word cpu_step(Word value, Count round) { return ~value + static_cast<Word>(round); }

BlockTask update(Block& block, Array<Word> array) {
  const Region<Word> own = array.slice(block.index() * threads, threads);
  std::array<Word, threads> words;
  block.load(own, words);
  co_await Block::wait();
  for (Count i = 0; array.has_data && i < threads; ++i) {
    words[i] = gpu_step(words[i]);
  }
  block.compute(2 * threads);
  block.store(own, words);
  co_await Block::wait();
}

class PingPong : public Workload {
public:
  explicit PingPong(const Config& config)
      : pages_(sizing.n(config, 1, [](Count bytes) { return Bytes{bytes} / page_size; })),
        rounds_(config[rounds]), stride_(config[stride]), hint_(config[hint]) {}

  void run(Runtime& runtime, Verifier& verifier) override {
    const auto array = runtime.allocate<Word>(pages_ * words_per_page, {Flow::both});
    if (hint_ == "read-mostly") {
      runtime.advise(array, Advice::read_mostly);
    } else if (hint_ == "preferred-location") {
      runtime.advise(array, Advice::prefer_cpu);
    }
    const RandomStream values = runtime.random("array");
    runtime.fill(array, [&](Count i) { return static_cast<Word>(values.word(i)); });

    for (Count round = 0; round < rounds_; ++round) {
      take_cpu_turn(runtime, array, round);
      if (hint_ == "prefetch-async") {
        runtime.prefetch_async(array, Processor::gpu);
      }
      runtime.launch({"pingpong",
                      array.size / threads,
                      threads,
                      [=](Block& block) { return update(block, array); },
                      {array.base}});
      runtime.synchronize();
    }

    verifier.check("array", array, [&](Count i) {
      auto value = static_cast<Word>(values.word(i));
      for (Count round = 0; round < rounds_; ++round) {
        const bool cpu_writes = i / words_per_page % stride_ == round % stride_;
        value = gpu_step(cpu_writes ? cpu_step(value, round) : value);
      }
      return value;
    });
  }

private:
  void take_cpu_turn(Runtime& runtime, const Array<Word>& array, Count round) const {
    std::array<Word, words_per_page> words{};
    for (Count page = round % stride_; page < pages_; page += stride_) {
      runtime.read(array, page * words_per_page, words);
      for (Count i = 0; array.has_data && i < words.size(); ++i) {
        words[i] = cpu_step(words[i], round);
      }
      runtime.write(array, page * words_per_page, words);
    }
  }

  Count pages_;
  Count rounds_;
  Count stride_;
  std::string hint_;
};

const Registered registered =
    workload_seam.add<PingPong>(pingpong, "The CPU and the GPU write the same pages in turn.");

} // namespace
} // namespace laegis::workloads::pingpong
