#include "platform/study/study.h"
#include "tests/platform/runs.h"

namespace laegis::test {
namespace {

const Sets stream{"data=timing", "workload.model=triad", "workload.footprint=12MiB"};
const std::string aggressive = "driver.prefetcher.threshold=1";
constexpr double pages = 3072;

double cipher_ns(const Sets& sets) {
  return static_cast<double>(counter(run(stream + sets), "cpu.cipher.busy_ns"));
}

TEST_CASE("the hardware cipher pays its set-up and fill and 16 bytes a cycle for each page") {
  CHECK(cipher_ns({"scheme=baseline", "cpu.cipher.model=hardware", "cpu.cipher.setup=1us"}) ==
        Approx(pages * (1000 + (40 + 4096 / 16.0) / 2.1)).epsilon(0.001));
}

TEST_CASE("threads pay a dispatch for each run and gain only on bulk calls") {
  // At threshold 1, each of the six blocks is one run.
  const Sets threads{"scheme=baseline", aggressive, "cpu.cipher.model=threads",
                     "cpu.cipher.dispatch=100us"};
  CHECK(cipher_ns(threads) == Approx(6 * 100'000 + pages * 2980).epsilon(0.001));
  CHECK(cipher_ns(threads + Sets{"driver.bulk_demand_cipher=true"}) ==
        Approx(6 * (100'000 + 2980 - 4096 / 2.5) + pages * 4096 / 7).epsilon(0.001));
}

TEST_CASE("the 64 KiB prefetcher is the tree at a threshold that nothing passes") {
  CHECK(run(stream + Sets{"driver.prefetcher.model=64kib"})["counters"] ==
        run(stream + Sets{"driver.prefetcher.threshold=100"})["counters"]);
}

TEST_CASE("a helper that is kept to one idle window works no longer than that window") {
  // A call that starts at a window's end is not preempted.
  constexpr Count call_ns = 1342 + 16 * 1639 + 200;
  for (const auto& [scheme, window] : {std::pair{"laegis-f", "driver.false_idle_ns"},
                                       std::pair{"laegis-in", "driver.true_idle_ns"},
                                       std::pair{"laegis-ir", "driver.true_idle_ns"}}) {
    CAPTURE(scheme);
    const Json result = run(stream + Sets{std::string{"scheme="} + scheme});
    CHECK(counter(result, "driver.preencrypted_used") > 0);
    CHECK(counter(result, "driver.helper.busy_ns") <=
          counter(result, window) + 3 * call_ns * counter(result, "driver.batches"));
    CHECK(result["time_ns"] > run(stream)["time_ns"]);
  }
}

TEST_CASE("random policies follow the seed and the others do not") {
  const auto time = [](const std::string& policy, const std::string& seed) {
    return run({"data=timing", "workload.model=gemm", "workload.n=832", "driver.memory_limit=50%",
                "scheme=baseline", policy, "seed=" + seed})["time_ns"];
  };
  CHECK(time("driver.eviction.model=random", "1") != time("driver.eviction.model=random", "2"));
  CHECK(time("driver.eviction.model=fifo", "1") == time("driver.eviction.model=fifo", "2"));
  std::set<Count> times;
  for (const std::string seed : {"1", "2", "3", "4"}) {
    times.insert(run(stream + Sets{"scheme=laegis-ir", "seed=" + seed})["time_ns"].get<Count>());
  }
  CHECK(times.size() > 1);
}

TEST_CASE("laegis-plus is near Ideal and with one helper still ahead of IFN") {
  const Sets sets =
      stream + Sets{GENERATE(std::string{"driver.prefetcher.threshold=51"}, aggressive)};
  const double ideal = run(sets + Sets{"scheme=ideal"})["time_ns"];
  const double plus = run(sets + Sets{"scheme=laegis-plus"})["time_ns"];
  CAPTURE(sets);
  CHECK(ideal <= plus);
  CHECK(plus < 1.2 * ideal);
  CHECK(run(sets + Sets{"scheme=laegis-plus", "driver.preencrypt.helpers=1"})["time_ns"] <
        run(sets)["time_ns"]);
}

TEST_CASE("shared decryption takes evicted pages off the service thread") {
  const Sets sets{"data=timing", "scheme=laegis-plus"};
  const Json shared = run(sets, "oversubscribed");
  const Json serial = run(sets + Sets{"driver.transfer.shared_decryption=false"}, "oversubscribed");
  CHECK(counter(serial, "driver.phase.evict_ns") > counter(serial, "driver.pages_d2h") * 1638);
  CHECK(counter(shared, "driver.phase.evict_ns") < counter(shared, "driver.pages_d2h") * 200);
  CHECK(shared["time_ns"] < serial["time_ns"]);
}

TEST_CASE("every shipped study resolves and the calibration holds no predicted row") {
  for (const std::string& name : shipped_names(ShippedCategory::studies)) {
    CAPTURE(name);
    CHECK(Study{load_shipped_study(name)}.size() > 1);
  }
  CHECK(Study{load_shipped_study("isca26")}.size() == Count{18} * 16);
  const Study calibration{load_shipped_study("calibration")};
  for (std::size_t index = 0; index < calibration.size(); ++index) {
    CHECK(calibration.setup(index).config.entry("driver.preencrypt.model").value.text == "none");
  }
}

} // namespace
} // namespace laegis::test
