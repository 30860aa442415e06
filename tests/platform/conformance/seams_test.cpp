#include "platform/conformance/conformance.h"
#include "platform/scenario/plugins.h"
#include "tests/platform/runs.h"

namespace laegis::test {
namespace {

const Sets pingpong{"workload.model=pingpong", "workload.footprint=1MiB", "workload.rounds=2"};

/// Every seam of one GPU's machine but the firmware's, the workload's and the extension's, which
/// only a driver of its own would use. Each must have a model called "second".
std::vector<std::string> hardware_seams() {
  for (const std::string name : {"memories", "host_parts", "gpu_units", "memory_fronts"}) {
    load_plugin(LAEGIS_TEST_PLUGINS "/lib" + name + ".so", "the test");
  }
  std::vector<std::string> seams;
  for (const Declaration* declaration : Registry::instance().declarations()) {
    const std::string seam{declaration->seam};
    if (!seam.empty() && seam != "workload" && seam != "gpu.extension" && seam != "peer" &&
        !seam.starts_with("driver") && !seam.starts_with("runtime")) {
      seams.push_back(seam);
    }
  }
  return seams;
}

Json run_verified(const Sets& sets) {
  const Json result = run(sets);
  CAPTURE(sets, result.at("message"));
  REQUIRE(result.at("status") == "ok");
  REQUIRE(result.at("verified") == true);
  return result;
}

TEST_CASE("Each hardware seam takes a second model and the output stays the same") {
  const std::vector<std::string> seams = hardware_seams();
  REQUIRE(seams.size() >= 13);
  const Json stock = run_verified(pingpong);
  for (const std::string& seam : seams) {
    INFO("tests/plugins must have a model 'second' of " << seam);
    const Json swapped = run_verified(pingpong + Sets{seam + ".model=second"});
    CHECK(swapped.at("output_sha256") == stock.at("output_sha256"));
    if (seam != "cpu.dma_policy") { // it is asked only about private pages; see the next test
      CHECK(counter(swapped, seam + ".second_uses") > 0);
    }
  }
}

TEST_CASE("A second DMA policy lets in what the stock one refuses") {
  hardware_seams();
  const Sets direct =
      pingpong + Sets{"scheme=baseline", "driver.transfer.model=plain",
                      "promises.confidentiality=false", "promises.link_integrity=false"};
  CHECK(contains(run(direct).at("message").get<std::string>(), "private to the TD"));
  CHECK(run_verified(direct + Sets{"cpu.dma_policy.model=second"}).at("output_sha256") ==
        run_verified(pingpong).at("output_sha256"));
}

TEST_CASE("A second cipher costs what its mechanism says") {
  hardware_seams();
  const Json result = run_verified(pingpong + Sets{"scheme=baseline", "cpu.cipher.model=second"});
  CHECK(counter(result, "cpu.cipher.busy_ns") ==
        5000 * (counter(result, "driver.pages_h2d") + counter(result, "driver.pages_d2h")));
}

TEST_CASE("The second models of all hardware seams together pass the conformance kit") {
  Sets sets = pingpong + Sets{GENERATE("scheme=laegis-ifn", "scheme=baseline")};
  for (const std::string& seam : hardware_seams()) {
    sets.push_back(seam + ".model=second");
  }
  using namespace conformance;
  for (const Verdict& verdict : check(Scenario{"", sets}.resolve(), ample_patience).verdicts) {
    CAPTURE(std::string{verdict.rule->name}, verdict.evidence);
    CHECK(verdict.kind ==
          (verdict.rule->name == "tlm.dmi" ? Verdict::Kind::not_checked : Verdict::Kind::held));
  }
}

TEST_CASE("An HBM may take DMI back in the middle of a run") {
  hardware_seams();
  const Json result = run_verified(pingpong + Sets{"hbm.model=revoking"});
  CHECK(counter(result, "hbm.revocations") > 2);
  CHECK(result.at("output_sha256") == run_verified(pingpong).at("output_sha256"));
}

TEST_CASE("A replay is not lost while the SMs wait for HBM") {
  hardware_seams();
  run_verified({"hbm.model=second", "hbm.wait=2us", "scheme=plain", "workload.model=bfs",
                "workload.footprint=1MiB"});
}

TEST_CASE("An eviction does not overtake a store that waits for HBM") {
  hardware_seams();
  const Json result =
      run_verified({"hbm.model=second", "hbm.wait=100us", "scheme=plain", "workload.model=triad",
                    "workload.footprint=6MiB", "driver.memory_limit=50%"});
  CHECK(counter(result, "driver.evictions") > 0);
}

} // namespace
} // namespace laegis::test
