#include "tests/platform/runs.h"

namespace laegis::test {
namespace {

/// Sizes that leave the last blocks partly empty, and span more than two 2 MiB blocks.
const std::map<std::string, Sets> awkward{
    {"3dconv", {"workload.n=83"}},
    {"atax", {"workload.n=1031"}},
    {"backprop", {"workload.n=30011"}},
    {"bicg", {"workload.n=1031"}},
    {"cnn", {"workload.n=5", "workload.steps=2"}},
    {"color", {"workload.n=141"}},
    {"fdtd-2d", {"workload.n=301", "workload.steps=2"}},
    {"flashattention", {"workload.n=3", "workload.sequence_length=131"}},
    {"hotspot", {"workload.n=301"}},
    {"nw", {"workload.n=731"}},
    {"pagerank", {"workload.n=20011", "workload.iterations=2"}},
    {"pathfinder", {"workload.n=6007"}},
    {"spmv", {"workload.n=10007"}},
    {"srad", {"workload.n=237"}},
    {"sssp", {"workload.n=20011"}},
    {"syrk", {"workload.n=725"}}};

TEST_CASE("each workload verifies at an awkward size and times the same without data") {
  for (const auto& [workload, size] : awkward) {
    CAPTURE(workload);
    const Sets sets = size + Sets{"workload.model=" + workload};
    const Json plain = run(sets + Sets{"scheme=plain"});
    const Sets squeezed = sets + Sets{"scheme=laegis-plus", "driver.memory_limit=50%"};
    const Json real = run(squeezed);
    CHECK(plain["verified"] == true);
    CHECK(real["verified"] == true);
    CHECK(real["output_sha256"] == plain["output_sha256"]);
    CHECK(counter(real, "driver.evictions") > 0);

    const Json timing = run(squeezed + Sets{"data=timing"});
    CHECK(timing["time_ns"] == real["time_ns"]);
    CHECK(timing["counters"] == real["counters"]);
  }
}

TEST_CASE("the shapes that an H100 ran verify") {
  const auto launches = [](const Sets& sets) {
    const Json result = run(sets);
    CHECK(result["verified"] == true);
    return counter(result, "runtime.launches");
  };
  CHECK(launches({"workload.model=pathfinder", "workload.n=1001", "workload.rows=100",
                  "workload.rows_per_launch=20"}) == 5);
  CHECK(launches({"workload.model=pathfinder", "workload.n=301", "workload.rows_per_launch=100"}) ==
        2);
  CHECK(launches({"workload.model=nw", "workload.n=100", "workload.loads_in_turn=true"}) == 13);
  CHECK(launches({"workload.model=hotspot", "workload.n=101", "workload.launches=1"}) == 1);
}

TEST_CASE("the bytes sent to the GPU are within 10% of a real GPU's") {
  // MiB on a GTX 1080 Ti at the same sizes, from the nvprof runs published with UVMSmart.
  const std::map<std::string, double> measured{
      {"2dconv", 4.00}, {"atax", 5.56},    {"fdtd-2d", 16.56},   {"backprop", 26.63},
      {"bfs", 9.98},    {"hotspot", 8.00}, {"sssp", 20.00},      {"triad", 12.00},
      {"nw", 8.02},     {"srad", 5.50},    {"pathfinder", 38.21}};
  for (const auto& [workload, mebibytes] : measured) {
    CAPTURE(workload);
    const Json result = run({"workload.model=" + workload, "scheme=plain", "data=timing"});
    CHECK(static_cast<double>(counter(result, "driver.pages_h2d")) / 256 ==
          Approx(mebibytes).epsilon(0.1));
  }
}

} // namespace
} // namespace laegis::test
