#include "tests/platform/numbered_pages.h"

#include "firmware/runtime/workload.h"

namespace laegis::test {
namespace {

const Model model = workload_seam.model("test-numbered-pages");
const Param<Count> rounds{model, "workload.rounds", "1", {"1", "100"}, "Allocations, in turn."};
const Param<bool> zeros{model, "workload.zeros", false, "Whether to write zeros instead."};
const Param<bool> idle_prefetch{
    model, "workload.idle_prefetch", false,
    "Whether to prefetch the pages to the CPU, where they already are."};
const Choice overrun{model,
                     "workload.overrun",
                     {"none", "read", "write"},
                     "What one more block does to the page after the array."};

using Word = std::uint32_t;
constexpr Count words_per_page = page_size.value / sizeof(Word);

BlockTask visit(Block& block, Array<Word> array, bool writes_past_end) {
  const Region<Word> own = array.slice(block.index() * words_per_page, 1);
  std::array<Word, 1> word{};
  if (writes_past_end && block.index() == numbered_pages) {
    block.store(own, word);
  } else {
    block.load(own, word);
  }
  co_await Block::wait();
}

class NumberedPages : public Workload {
public:
  explicit NumberedPages(const Config& config)
      : rounds_(config[rounds]), zeros_(config[zeros]), idle_prefetch_(config[idle_prefetch]),
        overrun_(config[overrun]) {}

  void run(Runtime& runtime, Verifier& verifier) override {
    const auto word_at = [this](Count i) { return zeros_ ? 0 : word_of_page(i / words_per_page); };
    for (Count round = 0; round < rounds_; ++round) {
      const auto array = runtime.allocate<Word>(numbered_pages * words_per_page);
      runtime.fill(array, word_at);
      if (idle_prefetch_) {
        runtime.prefetch_async(array, Processor::cpu);
      }
      runtime.launch(
          {"visit", numbered_pages + (overrun_ == "none" ? 0 : 1), 32,
           [array, this](Block& block) { return visit(block, array, overrun_ == "write"); }});
      runtime.synchronize();
      verifier.check("array", array, word_at);
      runtime.free(array);
    }
  }

private:
  Count rounds_;
  bool zeros_;
  bool idle_prefetch_;
  std::string overrun_;
};

const Registered numbered_pages_registered =
    workload_seam.add<NumberedPages>(model, "Pages with known bytes go to the GPU and back.");

} // namespace
} // namespace laegis::test
