#include "tests/platform/runs.h"

#include <set>

namespace laegis::test {
namespace {

/// The machine is shrunk with the footprint, so that every table overflows.
Sets small(const std::string& workload) {
  return {"workload.model=" + workload, "workload.footprint=1MiB", "cpu.cache.size=128KiB"};
}
const Sets small_aiore{"scheme=cxl-aiore", "cpu.memory_encryption.tracker.entries=8",
                       "cpu.memory_encryption.irebc_entries=8",
                       "cpu.memory_encryption.counter_cache.size=1KiB"};

TEST_CASE("Each host workload verifies on each CXL scheme and times the same without data") {
  const std::string workload = GENERATE("host-stream", "host-chase", "host-graph");
  std::set<std::string> hashes;
  for (const Sets& scheme :
       {Sets{"scheme=cxl-plain"}, Sets{"scheme=cxl-xts"},
        Sets{"scheme=cxl-ctr", "cpu.memory_encryption.counters=3-bit"}, small_aiore}) {
    CAPTURE(workload, scheme);
    const Json real = run(small(workload) + scheme);
    const Json timing = run(small(workload) + scheme + Sets{"data=timing"});
    CHECK(real["verified"] == true);
    CHECK(counter(real, "cpu.cache.misses") > 0);
    CHECK(counter(real, "driver.cpu_faults") == 0);
    for (const char* field : {"status", "time_ns", "counters"}) {
      CHECK(timing[field] == real[field]);
    }
    hashes.insert(real["output_sha256"].get<std::string>());
  }
  CHECK(hashes.size() == 1);
}

TEST_CASE("A chase through local DRAM takes a miss for each node, or a hit if they fit") {
  const Sets chase{"scheme=baseline", "workload.model=host-chase",
                   "workload.n=4096", "workload.rounds=2",
                   "cpu.clock=2GHz",  "cpu.cache.model=llc"};
  constexpr double loads = 2 * 4096;
  CHECK(run(chase)["time_ns"].get<double>() == Approx(loads * 15).epsilon(0.001));
  CHECK(run(chase + Sets{"cpu.cache.size=64KiB"})["time_ns"].get<double>() ==
        Approx(loads * (15 + 80 + 64 / 300.0 + 20)).epsilon(0.001));
}

TEST_CASE("A window overlaps a stream's misses, and only more cores overlap a chase's") {
  const auto ns_per_step = [](const std::string& workload, int window, int cores) {
    const Sets sets{"scheme=baseline",
                    "cpu.clock=2GHz",
                    "cpu.cache.model=llc",
                    "cpu.cache.size=64KiB",
                    "workload.model=" + workload,
                    "workload.n=8192",
                    "workload.window=" + std::to_string(window),
                    "workload.cores=" + std::to_string(cores)};
    const auto time_of = [&](const char* rounds) {
      return run(sets + Sets{rounds})["time_ns"].get<double>();
    };
    return (time_of("workload.rounds=2") - time_of("workload.rounds=1")) / 8192;
  };
  constexpr double hit = 15;
  constexpr double miss = hit + 80 + 20;
  // A step of the stream is two loads that miss, and a store that hits.
  CHECK(ns_per_step("host-stream", 1, 1) == Approx(2 * miss + hit).epsilon(0.01));
  CHECK(ns_per_step("host-stream", 3, 1) == Approx(miss).epsilon(0.01));
  // A step enters when the store of the eleventh before it has left.
  CHECK(ns_per_step("host-stream", 30, 1) == Approx((miss + hit) / 11).epsilon(0.01));
  CHECK(ns_per_step("host-stream", 3, 4) == Approx(miss / 4).epsilon(0.01));
  CHECK(ns_per_step("host-chase", 30, 1) == Approx(miss).epsilon(0.01));
  CHECK(ns_per_step("host-chase", 30, 4) == Approx(miss / 4).epsilon(0.01));
}

TEST_CASE("Host workloads verify on cores with uneven shares, or with none") {
  const std::string workload = GENERATE("host-stream", "host-chase", "host-graph");
  for (const std::string n : {"2", "5003"}) {
    CAPTURE(workload, n);
    const Sets sets = small(workload) + small_aiore + Sets{"workload.cores=7", "workload.n=" + n};
    CHECK(run(sets)["verified"] == true);
  }
}

TEST_CASE("A counter miss costs more than XTS only where misses overlap, and AIORE avoids it") {
  const auto time_of = [](const Sets& scheme, const std::string& window) {
    const Sets sets{"data=timing",
                    "workload.model=host-graph",
                    "workload.footprint=4MiB",
                    "workload.rounds=1",
                    "cpu.cache.size=256KiB",
                    "cpu.clock=4GHz",
                    "workload.window=" + window};
    return run(sets + scheme)["time_ns"].get<double>();
  };
  const Sets xts{"scheme=cxl-xts"};
  const Sets ctr{"scheme=cxl-ctr", "cpu.memory_encryption.counter_cache.size=2KiB"};
  CHECK(time_of(ctr, "1") < time_of(xts, "1"));
  const double counters = time_of(ctr, "32");
  CHECK(counters > time_of(xts, "32"));
  CHECK(counters > time_of(ctr + Sets{"scheme=cxl-aiore"}, "32"));
}

TEST_CASE("Streaming overflows each written page once in eight rounds of 3-bit counters") {
  const Sets sets =
      small("host-stream") + Sets{"data=timing", "cpu.memory_encryption.counters=3-bit"};
  constexpr Count pages = 128;
  const Json at_once = run(sets + Sets{"scheme=cxl-ctr"});
  CHECK(counter(at_once, "cpu.memory_encryption.overflows") == pages);
  CHECK(counter(at_once, "cpu.memory_encryption.lines_by_host") == pages * 63);

  // The stream's own write-backs do all the work.
  const Json aiore = run(sets + Sets{"scheme=cxl-aiore", "workload.rounds=16"});
  CHECK(counter(aiore, "cpu.memory_encryption.overflows") >= pages);
  CHECK(counter(aiore, "cpu.memory_encryption.lines_by_host") == 0);
  CHECK(counter(aiore, "cpu.memory_encryption.lines_by_module") == 0);
}

TEST_CASE("AIORE with all three of its parts off is cxl-ctr") {
  const Sets sets =
      small("host-graph") + Sets{"data=timing", "cpu.memory_encryption.counters=3-bit"};
  const Json counters = run(sets + Sets{"scheme=cxl-ctr"});
  const Json aiore = run(sets + Sets{"scheme=cxl-aiore", "cpu.memory_encryption.adaptive=false",
                                     "cpu.memory_encryption.incremental=false",
                                     "cpu.memory_encryption.offloaded=false"});
  CHECK(counter(counters, "cpu.memory_encryption.overflows") > 0);
  CHECK(aiore["time_ns"] == counters["time_ns"]);
}

TEST_CASE("The auditor catches AIORE's counters starting at zero again, in both data modes") {
  for (const std::string data : {"real", "timing"}) {
    const Json result = run({"data=" + data}, "aiore-reused-pad");
    CHECK(result["status"] == "audit-failure");
    CHECK(result["failure"]["component"] == "cpu.memory_encryption");
    CHECK(result["audit"]["nonce_reuses"] == 1);
  }
  CHECK(run({"cpu.memory_encryption.lasting_major=true"}, "aiore-reused-pad")["verified"] == true);
}

TEST_CASE("Managed pages and copies verify when their home is under counters") {
  const std::string workload = GENERATE("bfs", "pingpong", "odd-copies");
  for (const Sets& scheme :
       {Sets{"scheme=cxl-ctr", "cpu.memory_encryption.counters=3-bit"}, small_aiore}) {
    CAPTURE(workload, scheme);
    const Sets sets =
        scheme + Sets{"workload.model=" + workload} +
        (workload == "odd-copies" ? Sets{}
                                  : Sets{"workload.footprint=6MiB", "driver.memory_limit=50%"});
    const Json real = run(sets);
    CHECK(real["verified"] == true);
    CHECK(run(sets + Sets{"data=timing"})["counters"] == real["counters"]);
  }
}

} // namespace
} // namespace laegis::test
