#include "tests/platform/runs.h"

#include <cmath>

namespace laegis::test {
namespace {

const std::string brief = " --set data=timing --set workload.footprint=1MiB ";

TEST_CASE("A diff of two results names the parameters and accounts for all the time") {
  const Folder folder;
  folder.laegis("run --json a.json --set scheme=baseline" + brief);
  folder.laegis("run --json b.json --set scheme=baseline --set cpu.cipher.speed_percent=200" +
                brief);
  const Folder::Exit exit = folder.laegis("diff a.json b.json --json -");
  REQUIRE(exit.status == 0);
  const Json found = Json::parse(exit.out);
  CHECK(found.at("parameters") ==
        Json::parse(R"([{"key": "cpu.cipher.speed_percent", "a": 100, "b": 200, "runs": 1}])"));
  const double a = Json::parse(folder.read("a.json")).at("time_ns");
  const double b = Json::parse(folder.read("b.json")).at("time_ns");
  const Json& row = found.at("rows").at(0);
  CHECK(row.at("time_ratio").get<double>() == Approx(b / a));
  double moved = 0;
  for (const Json& part : row.at("breakdown_ns")) {
    moved += part.at("b").get<double>() - part.at("a").get<double>();
  }
  CHECK(moved == b - a);
  CHECK(contains(exit.err, "change\n  cpu_crypto "));
  CHECK(contains(folder.laegis("diff a.json a.json").out, "No parameter differs."));
}

TEST_CASE("A diff of two sweeps compares the runs that both have and names the others") {
  const Folder folder;
  folder.write("a.toml",
               "[axes]\nscheme = ['baseline', 'ideal']\nworkload.model = ['triad', 'bfs', 'nw']\n");
  folder.write(
      "b.toml",
      "[axes]\nworkload.model = ['bfs', 'triad', 'atax']\nscheme = ['Ideal', 'baseline']\n");
  folder.laegis("sweep a.toml --out a" + brief);
  folder.laegis("sweep b.toml --out b --set driver.wakeup_delay=1ms" + brief);
  const Json found = Json::parse(folder.laegis("diff a b --json -").out);
  CHECK(found.at("parameters") ==
        Json::parse(R"([{"key": "driver.wakeup_delay", "a": "78us", "b": "1ms", "runs": 4}])"));
  CHECK(found.at("only_in_a") == Json::array({"baseline, nw", "ideal, nw"}));
  CHECK(found.at("only_in_b").size() == 2);
  double product = 1;
  for (const std::string workload : {"workload.model=triad", "workload.model=bfs"}) {
    const Sets sets{workload, "scheme=ideal", "workload.footprint=1MiB"};
    product *= run(sets + Sets{"driver.wakeup_delay=1ms"}).at("time_ns").get<double>() /
               run(sets).at("time_ns").get<double>();
  }
  CHECK(found.at("rows").at(1).at("label") == "ideal");
  CHECK(found.at("rows").at(1).at("time_ratio").get<double>() == Approx(std::sqrt(product)));
}

TEST_CASE("A diff gives no ratio for a failed run and opens what a release wrote") {
  const Folder folder;
  const std::string results = " " LAEGIS_SOURCE "/tests/released/0.1.0/results/";
  const std::string text =
      folder.laegis("diff" + results + "lite.json" + results + "integrity-failure.json").out;
  CHECK(contains(text, "ok in A, integrity-failure in B"));
  CHECK_FALSE(contains(text, "times as long"));
  CHECK(contains(folder.laegis("diff" + results + "compare.json" + results + "compare.json").out,
                 "laegis-ifn"));

  folder.write("notes.json", "[1, 2");
  for (const auto& [arguments, message] : std::map<std::string, std::string>{
           {results + "lite.json", "expected: laegis diff A B"},
           {results + "lite.json" + results + "../sweep", "give two of a kind"},
           {results + "lite.json notes.json", "notes.json: this is neither a result"},
           {results + "lite.json none.json", "none.json: cannot read"}}) {
    const Folder::Exit exit = folder.laegis("diff" + arguments);
    CAPTURE(exit.err);
    CHECK(exit.status == 2);
    CHECK(contains(exit.err, message));
  }
}

} // namespace
} // namespace laegis::test
