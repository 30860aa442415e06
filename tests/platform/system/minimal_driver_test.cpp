// The example is compiled in, so that it meets this program's workloads.
#include "scenarios/examples/minimal-driver/minimal_driver.cpp"

#include "firmware/runtime/workload.h"
#include "platform/cli/common/summary.h"
#include "tests/platform/runs.h"
#include "tests/support/dice.h"

namespace laegis::test {
namespace {

const Sets minimal_driver{"scheme=baseline", "driver.model=minimal"};

const Model misuse = workload_seam.model("test-misuse");
const Choice mistake{misuse,
                     "workload.mistake",
                     {"kernel-overrun", "kernel-after-free", "host-after-free", "double-free"},
                     "What it does wrong."};

BlockTask read_element(Block& block, Array<int> array, Count index) {
  std::array<int, 1> element{};
  block.load(array.slice(index, 1), element);
  co_await Block::wait();
}

class Misuse : public Workload {
public:
  explicit Misuse(const Config& config) : mistake_(config[mistake]) {}

  void run(Runtime& runtime, Verifier& /*verifier*/) override {
    const auto array = runtime.allocate<int>(block_size.value / sizeof(int));
    runtime.allocate<int>(1); // a neighbour for an overrun to land in
    const auto kernel_reads = [&](Count index) {
      runtime.launch(
          {"read", 1, 32, [=](Block& block) { return read_element(block, array, index); }});
      runtime.synchronize();
    };
    const auto host_writes = [&] { runtime.write(array, 0, std::array{1}); };

    if (mistake_ == "kernel-overrun") {
      kernel_reads(array.size);
    } else if (mistake_ == "kernel-after-free") {
      kernel_reads(0);
      runtime.free(array);
      kernel_reads(0);
    } else if (mistake_ == "host-after-free") {
      host_writes();
      runtime.free(array);
      host_writes();
    } else {
      runtime.free(array);
      runtime.free(array);
    }
  }

private:
  std::string mistake_;
};

const Registered misuse_registered =
    workload_seam.add<Misuse>(misuse, "Uses memory that it may not.");

} // namespace

TEST_CASE("The minimal driver clears the frames that it reuses") {
  CHECK(run(minimal_driver + Sets{"workload.model=reuse"}).at("verified") == true);
}

TEST_CASE("The minimal driver runs random programs, with and without sealing") {
  Count dropped = 0;
  for (Count seed = 1; seed <= 16; ++seed) {
    Dice dice{seed};
    const auto any = [&](const std::string& key, std::initializer_list<const char*> values) {
      return key + "=" + dice.pick(values);
    };
    const Sets sets{"driver.model=minimal",
                    "workload.model=test-random-program",
                    "seed=" + std::to_string(seed),
                    any("scheme", {"plain", "baseline", "baseline"}),
                    any("quantum", {"0ns", "5us", "1ms"}),
                    any("cpu.cores", {"1", "2", "32"}),
                    any("gpu.fault_buffer.entries", {"2", "5", "4096"})};
    CAPTURE(sets);
    const Json result = run(sets);
    INFO(result.at("message"));
    REQUIRE(result.at("verified") == true);
    dropped += counter(result, "gpu.fault_buffer.dropped");
  }
  CHECK(dropped > 0);
}

TEST_CASE("The minimal driver names a program's misuse of memory") {
  for (const auto& [kind, cause] : {std::pair{"kernel-overrun", "was cancelled"},
                                    {"kernel-after-free", "was cancelled"},
                                    {"host-after-free", "not allocated"},
                                    {"double-free", "not an allocation"}}) {
    const Json result = run(minimal_driver + Sets{"workload.model=test-misuse",
                                                  std::string{"workload.mistake="} + kind});
    CAPTURE(kind, result.at("message"));
    CHECK(result.at("status") == "device-error");
    CHECK(result.at("message").get<std::string>().find(cause) != std::string::npos);
  }
}

TEST_CASE("The minimal driver says that it does not evict") {
  const Json result = run(minimal_driver + Sets{"workload.model=triad", "hbm.capacity=16MiB"});
  CHECK(result.at("status") == "stalled");
  CHECK(result.at("message").get<std::string>().find("does not evict") != std::string::npos);
}

TEST_CASE("A summary invents no counts for a driver that keeps none") {
  const Sets triad{"workload.model=triad", "data=timing"};
  CHECK(cli::summarise(run(triad)).find("fault batches") != std::string::npos);
  CHECK(cli::summarise(run(triad + minimal_driver)).find("fault batches") == std::string::npos);
}

} // namespace laegis::test
