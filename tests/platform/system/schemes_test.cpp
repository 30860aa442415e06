#include "tests/platform/runs.h"

#include <set>

namespace laegis::test {
namespace {

const Sets schemes{"scheme=plain", "scheme=ideal", "scheme=baseline", "scheme=laegis-ifn"};

/// Each has more than two blocks, so that half of it does not fit.
Sets small(const std::string& workload) {
  const std::string size = workload == "gemm" ? "workload.n=300" : "workload.footprint=6MiB";
  return {"workload.model=" + workload, size};
}

Count total_of(const Json& breakdown) {
  Count total = 0;
  for (const Json& part : breakdown) {
    total += part.get<Count>();
  }
  return total;
}

TEST_CASE("every scheme and memory limit gives the same verified output") {
  const std::string workload = GENERATE("triad", "2dconv", "gemm", "bfs", "pingpong");
  std::set<std::string> hashes;
  for (const std::string& scheme : schemes) {
    for (const std::string limit : {"100%", "50%"}) {
      CAPTURE(workload, scheme, limit);
      const Json result = run(small(workload) + Sets{scheme, "driver.memory_limit=" + limit});
      REQUIRE(result["status"] == "ok");
      CHECK(result["verified"] == true);
      CHECK(total_of(result["breakdown_ns"]) == result["time_ns"]);
      CHECK((counter(result, "driver.evictions") > 0) == (limit == "50%"));
      hashes.insert(result["output_sha256"].get<std::string>());
    }
  }
  CHECK(hashes.size() == 1);
}

TEST_CASE("timing mode gives the time and the counters of real mode") {
  const std::string workload = GENERATE("triad", "2dconv", "gemm", "bfs", "pingpong");
  for (const std::string& scheme : schemes) {
    CAPTURE(workload, scheme);
    const Sets sets = small(workload) + Sets{scheme, "driver.memory_limit=50%"};
    const Json real = run(sets);
    const Json timing = run(sets + Sets{"data=timing"});
    for (const char* field : {"status", "time_ns", "breakdown_ns", "counters", "audit"}) {
      CHECK(timing[field] == real[field]);
    }
    CHECK(timing["verified"].is_null());
    CHECK(timing["output_sha256"].is_null());
  }
}

TEST_CASE("the default quantum is within 1% of a zero quantum") {
  const std::string workload = GENERATE("triad", "2dconv", "gemm", "bfs", "pingpong");
  const std::string limit = GENERATE("100%", "50%");
  for (const std::string& scheme : shipped_names(ShippedCategory::schemes)) {
    CAPTURE(workload, scheme, limit);
    const Sets sets =
        small(workload) + Sets{"scheme=" + scheme, "data=timing", "driver.memory_limit=" + limit};
    const double exact = run(sets + Sets{"quantum=0ns"})["time_ns"];
    CHECK(run(sets)["time_ns"].get<double>() == Approx(exact).epsilon(0.01));
  }
}

TEST_CASE("bursts of fault entries change no time and no counter") {
  const std::string workload = GENERATE("triad", "gemm", "bfs");
  const std::string scheme = GENERATE("plain", "baseline", "laegis-ifn", "cxl-aiore");
  // A driver that costs nothing lets a nanosecond decide a batch, and then an eviction.
  const Sets driver = GENERATE(
      Sets{}, Sets{"driver.wakeup_delay=0ns", "driver.batch_preparation=0ns",
                   "driver.page_preparation=0ns", "pcie.latency=0ns", "cpu.thread_switch=0ns"});
  const Sets sets =
      small(workload) + driver + Sets{"scheme=" + scheme, "data=timing", "driver.memory_limit=50%"};
  CAPTURE(sets);
  const Json singly = run(sets + Sets{"gpu.fault_buffer.burst=1"});
  const Json bursts = run(sets);
  CHECK(bursts["time_ns"] == singly["time_ns"]);
  CHECK(bursts["counters"] == singly["counters"]);
}

TEST_CASE("the quantum hardly matters when threads share a core either") {
  const std::string scheme = GENERATE("laegis-ifn", "laegis-plus");
  const std::string cores = GENERATE("1", "2");
  CAPTURE(scheme, cores);
  const Sets sets{"scheme=" + scheme, "cpu.cores=" + cores, "data=timing",
                  "driver.prefetcher.threshold=1"};
  const double exact = run(sets + Sets{"quantum=0ns"})["time_ns"];
  CHECK(run(sets)["time_ns"].get<double>() == Approx(exact).epsilon(0.01));
}

TEST_CASE("a scheme that promises sealed commands fails its audit on a GPU outside CC mode") {
  const Json result = run({"gpu.confidential=false", "data=timing"});
  CHECK(result["status"] == "audit-failure");
  CHECK(result["failure"]["component"] == "gpu.front_end");
}

TEST_CASE("ideal is ahead of LAEGIS and LAEGIS of baseline by the encryption that each hides") {
  const Json ideal = run({"scheme=ideal", "data=timing"}, "demo");
  const Json laegis = run({"scheme=laegis-ifn", "data=timing"}, "demo");
  const Json baseline = run({"scheme=baseline", "data=timing"}, "demo");
  CHECK(ideal["time_ns"] < laegis["time_ns"]);
  CHECK(laegis["time_ns"] < baseline["time_ns"]);

  // The input is two thirds of the 12 MiB, and Baseline waits 2.98 us for each of its pages.
  constexpr Count pages = 2048;
  CHECK(counter(baseline, "driver.pages_h2d") == pages);
  CHECK(baseline["breakdown_ns"]["cpu_crypto"].get<double>() ==
        Approx(pages * 2980).epsilon(0.001));
  CHECK(ideal["breakdown_ns"]["cpu_crypto"] == 0);
  const Count on_demand = pages - counter(laegis, "driver.preencrypted_used");
  CHECK(on_demand < pages / 4);
  CHECK(laegis["breakdown_ns"]["cpu_crypto"].get<Count>() >= on_demand * 2980);
}

TEST_CASE("without a helper the IV Bank alone is no faster than counters") {
  const double baseline = run({"scheme=baseline", "data=timing"})["time_ns"];
  const double bank = run({"data=timing", "driver.preencrypt.model=none"})["time_ns"];
  CHECK(bank == Approx(baseline).epsilon(0.01));
}

TEST_CASE("the service thread's three states fill the measured region") {
  const Json result = run({"data=timing", "workload.model=bfs"});
  const Count states = counter(result, "driver.true_idle_ns") +
                       counter(result, "driver.false_idle_ns") +
                       counter(result, "driver.active_ns");
  CHECK(static_cast<double>(states) == Approx(result["time_ns"].get<double>()).margin(3));
}

TEST_CASE("a head start hides work outside the measured region and says so") {
  const Json usual = run({"data=timing"});
  const Json early = run({"data=timing", "driver.preencrypt.head_start=5ms"});
  CHECK(counter(usual, "driver.head_start_ns") == 0);
  CHECK(counter(early, "driver.head_start_ns") == 5'000'000);
  CHECK(counter(early, "driver.preencrypted_used") == counter(early, "driver.pages_h2d"));
  CHECK(early["time_ns"] < usual["time_ns"]);
}

TEST_CASE("the seed changes the input and so the output") {
  const Sets sets{"workload.model=triad", "workload.n=5000"};
  CHECK(run(sets + Sets{"seed=1"})["output_sha256"] != run(sets + Sets{"seed=2"})["output_sha256"]);
}

TEST_CASE("a GPU smaller than the footprint evicts without a limit being set") {
  const Json result = run(
      {"workload.model=triad", "workload.footprint=24MiB", "hbm.capacity=10MiB", "hbm.stacks=2"});
  CHECK(result["verified"] == true);
  CHECK(counter(result, "driver.evictions") > 0);
}

TEST_CASE("workloads verify at sizes that do not fill their last blocks") {
  const std::string workload = GENERATE("triad", "2dconv", "gemm", "bfs", "pingpong");
  const std::string n = GENERATE("3", "33", "257");
  CAPTURE(workload, n);
  CHECK(run({"workload.model=" + workload, "workload.n=" + n})["verified"] == true);
}

} // namespace
} // namespace laegis::test
