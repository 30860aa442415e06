#include "tests/platform/runs.h"

namespace laegis::test {
namespace {

TEST_CASE("describe explains a key or a table and suggests the nearest") {
  const Folder folder;
  const std::string text = folder.laegis("describe Driver.Prefetcher.Threshold").out;
  for (const char* fact :
       {"driver.prefetcher.model = tree", "51 (published: Table II)", "to 100"}) {
    CAPTURE(text);
    CHECK(contains(text, fact));
  }
  const Json table = Json::parse(folder.laegis("describe driver.eviction --json -").out);
  CHECK(table.at("parameters").at(0).at("choices") == Json{"fifo", "lru", "random"});
  CHECK(contains(folder.laegis("describe hbm.stack").err, "did you mean 'hbm.stacks'?"));
  CHECK(contains(folder.laegis("describe demos").err, "did you mean 'demo'?"));
}

TEST_CASE("describe and list give as JSON what a run uses and what is shipped") {
  const Folder folder;
  const Json config = run({"data=timing"}, "demo").at("config");
  const Json described = Json::parse(folder.laegis("describe demo --set data=timing --json -").out);
  CHECK(described.at("parameters").size() + 2 == config.size());
  for (const Json& each : described.at("parameters")) {
    const Json& value = config.at(each.at("key").get<std::string>());
    CHECK(each.at("value") == (value.is_string() ? value : Json(value.dump())));
  }
  const Json listed = Json::parse(folder.laegis("list presets --json -").out);
  CHECK(listed.size() == 1);
  CHECK(listed.at("presets").back().at("name") == "isca26");
}

TEST_CASE("init writes a scenario that runs and writes over nothing") {
  const Folder folder;
  REQUIRE(folder.laegis("init Scenario new/folder").status == 0);
  const Folder::Exit exit = folder.laegis("run new/folder/scenario.toml");
  CHECK(contains(exit.out, "output verified"));
  CHECK(exit.err.empty());
  CHECK(contains(folder.laegis("init study new/folder").err, "scenario.toml: it is there already"));
  CHECK(folder.read("new/folder/study.toml").empty());
  CHECK(contains(folder.laegis("init driver.prefetch x").err, "did you mean 'driver.prefetcher'?"));
  CHECK(folder.files() == Sets{"new"});
}

} // namespace
} // namespace laegis::test
