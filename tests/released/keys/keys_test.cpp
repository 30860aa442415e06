#include "models/base/config/former_value.h"
#include "platform/io/json.h"
#include "platform/scenario/scenario.h"
#include "tests/support/catch.h"

#include <boost/algorithm/string/split.hpp>
#include <nlohmann/json.hpp>

#include <fstream>

namespace laegis::test {
namespace {

using Names = std::set<std::string>;

const std::filesystem::path released = LAEGIS_SOURCE "/tests/released";

/// A row of parameters.tsv.
struct ReleasedKey {
  std::string seam; // of its owner; empty if every model has it
  std::string model;
  std::string key;
  std::vector<std::string> values; // its default, and then its limits or choices
};
using ReleasedKeys = std::vector<ReleasedKey>;

std::vector<ReleasedKeys> keys_of_each_release() {
  std::vector<ReleasedKeys> releases;
  for (const std::filesystem::path& folder : std::filesystem::directory_iterator{released}) {
    std::ifstream file{folder / "parameters.tsv"};
    std::string line;
    if (!std::getline(file, line)) {
      continue;
    }
    ReleasedKeys& keys = releases.emplace_back();
    for (std::vector<std::string> cells; std::getline(file, line);) {
      boost::split(cells, line, [](char letter) { return letter == '\t'; });
      keys.push_back({cells.at(0), cells.at(1), cells.at(2), {cells.begin() + 3, cells.end()}});
    }
  }
  REQUIRE_FALSE(releases.empty());
  return releases;
}

/// The `config` that the release would write, with all else at its default.
Json config_with(const ReleasedKeys& keys, const ReleasedKey& wanted, const std::string& value) {
  Json config{{wanted.key, value}};
  for (const ReleasedKey* key = &wanted; !key->seam.empty();) {
    config[model_key(key->seam)] = key->model;
    key = &*std::ranges::find(keys, model_key(key->seam), &ReleasedKey::key);
  }
  for (std::size_t known = 0; known != config.size();) {
    known = config.size();
    for (const ReleasedKey& key : keys) {
      if (key.seam.empty() || config.value(model_key(key.seam), "") == key.model) {
        config.emplace(key.key, key.values.front());
      }
    }
  }
  return config;
}

Config repeated(const Json& config) {
  const Json result{{"format", 1}, {"config", config}};
  return Scenario::repeating(result.dump(), "a result").resolve().config;
}

/// The keys that a result of some release, with some model, would take from today's files.
Names keys_without_former_values() {
  Names found;
  for (const ReleasedKeys& keys : keys_of_each_release()) {
    for (const ReleasedKey& key : keys) {
      if (!key.key.ends_with(".model")) {
        continue;
      }
      for (const std::string& model : key.values) {
        const Config config = repeated(config_with(keys, key, model));
        for (const auto& [name, entry] : config.entries()) {
          if (entry.source.layer < Layer::file) {
            found.insert(name);
          }
        }
      }
    }
  }
  return found;
}

Json pinned_config(const std::string& name) {
  return Json::parse(std::ifstream{released / "0.1.0/results" / name}).at("config");
}

TEST_CASE("Each released key stays with its model and takes its released values") {
  for (const ReleasedKeys& keys : keys_of_each_release()) {
    for (const ReleasedKey& key : keys) {
      CAPTURE(key.key, key.model);
      const Config config = repeated(config_with(keys, key, key.values.front()));
      for (const std::string& value : key.values) {
        CHECK_NOTHROW(Registry::instance().parse(*config.entry(key.key).declaration, value));
      }
    }
  }
}

TEST_CASE("Each key that a released model has gained has a former value") {
  for (const std::string& key : keys_without_former_values()) {
    FAIL_CHECK(key << " needs a FormerValue beside it, so that older results keep their meaning");
  }
}

TEST_CASE("A new key or seam without a former value is noticed") {
  const Model counter_iv{"driver.transfer", "counter-iv"};
  const Param<Count> of_old_model{counter_iv, "later.depth", "4", {"0", "9"}, "New."};
  const Param<Count> of_new_model{{"driver.transfer", "later"}, "later.n", "4", {"0", "9"}, "New."};
  const Choice seam{every_model, "later.unit.model", {"smart", "simple"}, "New."};
  const Param<bool> of_former_model{{"later.unit", "simple"}, "later.unit.eager", true, "New."};
  const FormerValue simple{every_model, seam.key(), "simple"};
  CHECK(keys_without_former_values() == Names{"later.depth", "later.unit.eager"});
}

TEST_CASE("A result that lacks a key takes its former value and not its default") {
  // One names a shipped preset and scheme, and the other a user's files.
  const Json config = pinned_config(GENERATE("laegis-f.json", "own-files.json"));
  static const Model simple{"later.unit", "simple"};
  static const Choice seam{every_model, "later.unit.model", {"smart", "simple"}, "New."};
  static const Param<bool> eager{simple, "later.unit.eager", true, "New."};
  static const Param<bool> of_other_model{{"later.unit", "smart"}, "later.unit.x", true, "New."};
  static const FormerValue was_lazy{simple, eager.key(), "false"};
  static const FormerValue was_off{{"later.unit", "smart"}, of_other_model.key(), "false"};
  static const FormerValue was_simple{every_model, seam.key(), "simple"};

  CHECK(repeated(config)[seam] == "simple");
  CHECK_FALSE(repeated(config)[eager]);
  CHECK(Scenario{"demo"}.resolve().config[of_other_model]);

  Json newer = config;
  newer[std::string{eager.key()}] = true;
  CHECK(repeated(newer)[eager]);
}

TEST_CASE("A former value wins over what the result's preset and scheme have come to say") {
  // As if these two had been added since, and the preset and the scheme had been changed to use
  // them.
  Json config = pinned_config("laegis-f.json");
  config.erase("gpu.sm.count");
  config.erase("driver.preencrypt.model");
  REQUIRE(repeated(config).entry("gpu.sm.count").source.layer == Layer::preset);
  REQUIRE(repeated(config).entry("driver.preencrypt.model").source.layer == Layer::scheme);

  const FormerValue count{{"gpu.sm", "roofline"}, "gpu.sm.count", "7"};
  const FormerValue model{{"driver", "uvm"}, "driver.preencrypt.model", "none"};
  CHECK(repeated(config).entry("gpu.sm.count").value.text == "7");
  CHECK(repeated(config).entry("driver.preencrypt.model").value.text == "none");
}

} // namespace
} // namespace laegis::test
