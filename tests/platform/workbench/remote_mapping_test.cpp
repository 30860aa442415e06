#include "tests/platform/runs.h"

namespace laegis::test {
namespace {

const Sets zero_copy{"workload.model=triad", "workload.footprint=6MiB",
                     "driver.placement.model=remote", "driver.prefetcher.threshold=1"};

TEST_CASE("A kernel computes across the link on pages that are mapped remotely") {
  const Json result = run(zero_copy + Sets{"scheme=plain"});
  CHECK(result.at("verified") == true);
  CHECK(counter(result, "driver.pages_h2d") == 0);
  CHECK(counter(result, "driver.pages_remote") == 6_MiB / page_size);
  CHECK(counter(result, "gpu.remote.bytes") == (6_MiB).value);
}

TEST_CASE("Remote accesses are bounded by the link and by the requests in flight") {
  const Sets sets = zero_copy + Sets{"scheme=plain", "data=timing"};
  const auto kernel_ns = [&](const Sets& more) {
    return run(sets + more).at("breakdown_ns").at("kernel").get<double>();
  };
  // Two of the three arrays are read, in TLPs of 128 + 24 B, at 1 GB/s a lane.
  CHECK(kernel_ns({"pcie.generation=3", "pcie.lanes=1"}) > 0.95 * (4_MiB / 128_B) * 152);
  // One read at a time takes a round trip of 800 ns.
  CHECK(kernel_ns({"gpu.remote.requests=1"}) > (4_MiB / 128_B) * 800.0);
  CHECK(kernel_ns({}) < (4_MiB / 128_B) * 20.0);
}

TEST_CASE("Where the scheme allows no remote mapping the pages migrate with a warning") {
  for (const std::string scheme : {"baseline", "laegis-ifn", "lite"}) {
    const Json result = run(zero_copy + Sets{"scheme=" + scheme});
    CHECK(result.at("verified") == true);
    CHECK(counter(result, "gpu.remote.bytes") == 0);
    CHECK(contains(result.at("warnings").dump(), "but the pages migrated"));
  }
}

TEST_CASE("Only pages that prefer the CPU stay there under the preferred placement") {
  const Sets sets{"scheme=plain", "workload.model=pingpong", "workload.footprint=1MiB",
                  "driver.placement.model=preferred"};
  CHECK(counter(run(sets), "driver.pages_remote") == 0);
  const Json advised = run(sets + Sets{"workload.hint=preferred-location"});
  CHECK(advised.at("verified") == true);
  CHECK(counter(advised, "driver.pages_remote") == 256);
  CHECK(counter(advised, "driver.pages_d2h") == 0);
}

TEST_CASE("A page that thrashes is throttled and then pinned where that is allowed") {
  const Sets sets{"workload.model=pingpong", "workload.n=1", "workload.rounds=20"};
  const Sets throttle{"driver.thrashing.model=throttle"};
  const Json pinned = run(sets + throttle + Sets{"scheme=plain"});
  CHECK(pinned.at("verified") == true);
  CHECK(counter(pinned, "driver.pages_remote") == 1);
  CHECK(counter(pinned, "driver.pages_d2h") < 10);

  // The page changes sides 39 times, and each but the first three waits for 500 us.
  const Json free = run(sets + Sets{"scheme=baseline"});
  const Json throttled = run(sets + throttle + Sets{"scheme=baseline"});
  CHECK(throttled.at("verified") == true);
  CHECK(counter(throttled, "driver.pages_d2h") == 19);
  CHECK(throttled.at("time_ns").get<Count>() >= free.at("time_ns").get<Count>() + 36 * 500'000);
  CHECK(
      run(sets + throttle + Sets{"scheme=baseline", "driver.thrashing.lapse=1us"}).at("time_ns") ==
      free.at("time_ns"));
}

} // namespace
} // namespace laegis::test
