#include "tests/platform/runs.h"

#include <cmath>

namespace laegis::test {
namespace {

Json sensitivity_of(const Folder& folder, const std::string& arguments) {
  const Folder::Exit exit =
      folder.laegis("sensitivity --json - --set workload.footprint=256KiB " + arguments);
  CAPTURE(exit.err);
  REQUIRE(exit.status == 0);
  return Json::parse(exit.out);
}

Json entry_for(const Json& entries, const std::string& key) {
  const auto found = std::find_if(entries.begin(), entries.end(),
                                  [&](const Json& each) { return each.at("key") == key; });
  return found != entries.end() ? *found : Json();
}

double time_with(const Sets& sets) {
  return run(Sets{"workload.footprint=256KiB"} + sets).at("time_ns");
}

TEST_CASE("Sensitivity takes a key that only the named workloads have") {
  const Json found =
      sensitivity_of(Folder{}, "--schemes ideal --workloads hotspot --set workload.launches=1");
  CHECK(found.at("workloads") == Json{"hotspot"});
}

TEST_CASE("Sensitivity gives what runs with each value halved and doubled give") {
  const Json found = sensitivity_of(Folder{}, "--schemes ideal,baseline --workloads triad,bfs");
  CHECK(found.at("schemes") == Json{"baseline", "ideal"});
  const auto speedup = [](const std::string& set) {
    double product = 1;
    for (const std::string workload : {"workload.model=triad", "workload.model=bfs"}) {
      product *= time_with({workload, set, "scheme=baseline"}) /
                 time_with({workload, set, "scheme=ideal"});
    }
    return std::sqrt(product);
  };
  const Json& parameters = found.at("parameters");
  CHECK(found.at("speedup").get<double>() == Approx(speedup("seed=1")));
  const Json variations = entry_for(parameters, "driver.wakeup_delay").at("variations");
  CHECK(variations.at(0).at("speedup").get<double>() ==
        Approx(speedup("driver.wakeup_delay=39us")));
  CHECK(variations.at(1).at("speedup").get<double>() ==
        Approx(speedup("driver.wakeup_delay=156us")));
  CHECK(entry_for(parameters, "driver.charge_control_cipher").at("variations").at(0).at("value") ==
        "true");

  std::vector<double> speedups;
  double previous = INFINITY;
  for (const Json& parameter : parameters) {
    double effect = 0;
    for (const Json& each : parameter.at("variations")) {
      speedups.push_back(each.value("speedup", found["speedup"].get<double>()));
      effect = std::max(effect, std::abs(speedups.back() / found["speedup"].get<double>() - 1));
    }
    CHECK(effect <= std::exchange(previous, effect));
  }
  CHECK(found.at("speedup_range") == Json{std::ranges::min(speedups), std::ranges::max(speedups)});

  // Every guess of the preset's is accounted for, and nothing that is published is touched.
  const Setup setup = Scenario{"", {"scheme=baseline"}}.resolve();
  for (const auto& [key, entry] : setup.config.entries()) {
    const bool is_listed =
        !entry_for(parameters, key).is_null() || !entry_for(found.at("not_varied"), key).is_null();
    CAPTURE(key);
    CHECK((entry.source.basis.empty() || is_listed == (entry.source.basis.starts_with("fitted") ||
                                                       entry.source.basis.starts_with("assumed"))));
  }
}

TEST_CASE("Sensitivity takes the user's own marks and says what it could not try") {
  const Folder folder;
  folder.write("mine.toml",
               "scheme = 'plain'\npcie.lanes = { value = 30, assumed = 'a guess' }\n"
               "pcie.latency = '500ns'\nhbm.capacity = { value = '62MiB', assumed = '' }\n");
  const Json found = sensitivity_of(folder, "mine.toml --schemes plain --factor 1.1");
  CHECK_FALSE(found.contains("speedup"));
  const Json lanes = entry_for(found.at("parameters"), "pcie.lanes");
  CHECK(lanes.at("note") == "a guess");
  CHECK(lanes.at("variations").at(0).at("value") == "27");
  CHECK(lanes.at("variations").at(1).at("value") == "32"); // its limit
  CHECK(entry_for(found.at("not_varied"), "pcie.latency").at("reason") ==
        "you set it without a mark");
  CHECK(contains(entry_for(found.at("not_varied"), "hbm.capacity").value("reason", ""),
                 "must be a multiple"));
  CHECK(entry_for(found.at("not_varied"), "cpu.conversion_call").at("reason") == "it is zero");
}

TEST_CASE("Sensitivity refuses what has no answer") {
  const Folder folder;
  for (const auto& [arguments, message] :
       std::map<std::string, std::string>{{"--factor 1", "--factor: expected a number above 1"},
                                          {"--factor 1,5", "--factor: expected"},
                                          {"--schemes plain,ideal,lite", "one scheme, or two"},
                                          {"--workloads bfs,BFS", "named twice"},
                                          {"--workloads bsf", "did you mean 'bfs'"},
                                          {"flip-h2d", "under attack"}}) {
    const Folder::Exit exit = folder.laegis("sensitivity --json out.json " + arguments);
    CAPTURE(arguments, exit.err);
    CHECK(exit.status == 2);
    CHECK(contains(exit.err, message));
  }
  CHECK(folder.files().empty());
}

} // namespace
} // namespace laegis::test
