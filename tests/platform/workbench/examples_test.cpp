#include "tests/platform/runs.h"

namespace laegis::test {
namespace {

double over(const Json& one, const Json& other, const std::string& pointer = "/time_ns") {
  const Json::json_pointer field{pointer};
  return one.at(field).get<double>() / other.at(field).get<double>();
}

bool is_warned(const Json& result, std::string_view words) {
  return contains(result.value("warnings", Json::array()).dump(), words);
}

TEST_CASE("The stride prefetcher crosses blocks and beats the tree on a stream") {
  load_test_plugin("stride");
  const Sets triad{"workload.model=triad", "workload.footprint=48MiB", "data=timing"};
  const Json tree = run(triad);
  const Json stride = run(triad + Sets{"driver.prefetcher.model=stride"});
  CHECK(counter(stride, "driver.pages_across_blocks") > 0);
  CHECK(counter(stride, "driver.prefetcher.predictions") > 0);
  CHECK(counter(stride, "driver.pages_h2d") == counter(tree, "driver.pages_h2d"));
  CHECK(over(stride, tree) < 0.9);
}

TEST_CASE("The ordering policy defers blocks and the output stays the same") {
  load_test_plugin("resident_first");
  const Sets triad{"workload.model=triad", "workload.footprint=6MiB", "driver.memory_limit=4MiB"};
  const Json ordered =
      run(triad + Sets{"driver.ordering.model=resident-first", "driver.ordering.newcomers=1"});
  CHECK(counter(ordered, "driver.ordering.deferred") > 0);
  CHECK(ordered.at("output_sha256") == run(triad).at("output_sha256"));
}

TEST_CASE("The flaky link is the stock link but for its retries") {
  load_test_plugin("retries");
  const Sets copy{"workload.model=memcpy", "scheme=plain", "preset=h100", "data=timing"};
  const Json stock = run(copy);
  CHECK(run(copy + Sets{"pcie.model=flaky", "pcie.errors_per_million=0"}).at("time_ns") ==
        stock.at("time_ns"));

  // A page is 64 of this preset's TLPs, so it is sent 1 / 0.99^64 times.
  const Json flaky = run(copy + Sets{"pcie.model=flaky", "pcie.errors_per_million=10000"});
  const auto pages = static_cast<double>(Bytes{counter(stock, "runtime.copy_bytes")} / page_size);
  CHECK(static_cast<double>(counter(flaky, "pcie.retries")) / pages == Approx(0.903).epsilon(0.1));
  CHECK(over(flaky, stock) > 1);
}

TEST_CASE("An approximately timed HBM gives the stock HBM's kernel times") {
  load_test_plugin("at_hbm");
  for (const std::string workload : {"triad", "gemm", "bfs"}) {
    for (const std::string preload : {"false", "true"}) {
      const Sets sets{"workload.model=" + workload, "workload.footprint=1MiB",
                      "runtime.preload=" + preload, "data=timing"};
      const Json stock = run(sets);
      const Json timed = run(sets + Sets{"hbm.model=four-phase"});
      CAPTURE(sets);
      CHECK(over(timed, stock, "/breakdown_ns/kernel") == Approx(1).epsilon(0.15));
      CHECK(over(timed, stock, "/four_parts/ket_ns") == Approx(1).epsilon(0.15));
      CHECK_FALSE(timed.contains("warnings"));
    }
  }
}

TEST_CASE("An approximately timed memory bounds kernels and copies by its own rate") {
  load_test_plugin("at_hbm");
  load_test_plugin("at_host_memory");
  const Json kernel =
      run({"workload.model=triad", "workload.footprint=6MiB", "runtime.preload=true",
           "hbm.model=four-phase", "hbm.channel_bandwidth=1GB/s"});
  CHECK(kernel.at("verified") == true);
  CHECK(kernel.at("breakdown_ns").at("kernel").get<double>() ==
        Approx((6_MiB).value / 8.0).epsilon(0.03));

  const Sets copy{"workload.model=memcpy", "scheme=plain", "data=timing"};
  for (const std::string bandwidth : {"300GB/s", "4GB/s"}) {
    const Sets sets = copy + Sets{"cpu.memory.bandwidth=" + bandwidth};
    CAPTURE(sets);
    CHECK(over(run(sets + Sets{"cpu.memory.model=four-phase"}), run(sets)) ==
          Approx(1).epsilon(0.05));
  }
}

TEST_CASE("Whatever must wait for a memory at each access gets a warning") {
  for (const std::string name : {"at_hbm", "at_host_memory", "memories", "gpu_units"}) {
    load_test_plugin(name);
  }
  const Sets triad{"workload.model=triad", "workload.footprint=192KiB"};
  CHECK(is_warned(run(triad + Sets{"hbm.model=second"}), "kernels take too long"));
  CHECK(is_warned(run(triad + Sets{"cpu.memory.model=second"}), "copies take too long"));
  CHECK(is_warned(run(triad + Sets{"hbm.model=four-phase", "gpu.sm.model=second"}),
                  "opens no Overlap"));
  CHECK_FALSE(run(triad + Sets{"hbm.model=four-phase", "scheme=pssm"}).contains("warnings"));
  CHECK(is_warned(run({"workload.model=host-stream", "workload.footprint=192KiB",
                       "cpu.memory.model=four-phase"}),
                  "the application takes too long"));
}

} // namespace
} // namespace laegis::test
