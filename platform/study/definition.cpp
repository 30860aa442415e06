#include "platform/study/definition.h"

#include "models/base/crypto/hash.h"
#include "models/base/util/errors.h"
#include "models/base/util/text.h"
#include "platform/scenario/input_file.h"
#include "platform/scenario/plugins.h"
#include "platform/scenario/toml_file.h"

#include <fmt/format.h>

#include <cmath>

namespace laegis {
namespace {

namespace fs = std::filesystem;
using Item = TomlFile::Item;

class Reader {
public:
  Reader(std::string_view text, fs::path path)
      : file_(text, path, Layer::command_line), path_(std::move(path)) {}

  StudyDefinition study(std::string_view origin) const {
    StudyDefinition study;
    Sha256 hash;
    hash.update(std::as_bytes(std::span{origin}));
    study.identity = hash.hex_digest();
    study.name = path_ == "-" ? "study" : path_.stem();
    for (const Item& item : file_.members()) {
      if (item.key == "description") {
        study.description = file_.value_of(item).text;
      } else if (item.key == "scenario") {
        study.scenario = located(file_.value_of(item));
      } else if (item.key == "plugins") {
        for (const Setting& plugin : file_.texts_of(item)) {
          load_plugin(path_.parent_path() / plugin.text, plugin.place);
        }
      } else if (item.key == "set") {
        study.settings = settings(item);
      } else if (item.key == "axes") {
        study.axes = axes(item);
      } else if (item.key == "case") {
        study.cases = cases(item);
      } else if (item.key == "baseline") {
        study.baseline = file_.settings_of(file_.members(item));
      } else if (item.key == "workload" || item.key == "scheme" || item.key == "preset") {
        file_.fail(item, "a scenario is for laegis run; a study puts such keys under [set]");
      } else {
        unknown(item, {"description", "scenario", "plugins", "set", "axes", "case", "baseline"});
      }
    }
    if (study.axes.empty() && study.cases.empty()) {
      throw InputError(path_.string() + ": a study needs [axes] or a [[case]]");
    }
    return study;
  }

private:
  [[noreturn]] void unknown(const Item& item, const std::vector<std::string>& keys) const {
    file_.fail(item, unknown_choice("key", item.key, keys));
  }

  LocatedSetting located(Setting setting) const {
    return {std::move(setting), path_.parent_path()};
  }

  std::vector<LocatedSetting> settings(const Item& table) const {
    std::vector<LocatedSetting> all;
    for (Setting& setting : file_.settings_of(file_.members(table))) {
      all.push_back(located(std::move(setting)));
    }
    return all;
  }

  std::vector<StudyDefinition::Axis> axes(const Item& table) const {
    std::vector<StudyDefinition::Axis> all;
    for (const Item& item : file_.flattened(file_.members(table))) {
      const toml::array* values = item.node->as_array();
      if (values == nullptr || values->empty()) {
        file_.fail(item, "an axis is a list of one or more values, such as [1, 2]");
      }
      all.push_back({item.key, {}});
      for (const toml::node& value : *values) {
        all.back().values.push_back(located(file_.setting_of({item.key, &value})));
      }
    }
    return all;
  }

  std::vector<StudyDefinition::Case> cases(const Item& list) const {
    if (!list.node->is_array_of_tables()) {
      file_.fail(list, "a study starts each case with [[case]]");
    }
    std::vector<StudyDefinition::Case> all;
    std::map<std::string, std::string> places;
    for (const toml::node& table : *list.node->as_array()) {
      const Item item{list.key, &table};
      const StudyDefinition::Case& added = all.emplace_back(one_case(item));
      if (const auto [twin, is_first] = places.emplace(normalised(added.name), added.place);
          !is_first) {
        file_.fail(item, fmt::format("'{}' also names the case at {}", added.name, twin->second));
      }
    }
    return all;
  }

  StudyDefinition::Case one_case(const Item& table) const {
    constexpr std::size_t longest_name = 200;
    StudyDefinition::Case row{.place = file_.place_of(*table.node)};
    for (const Item& item : file_.members(table)) {
      if (item.key == "name") {
        row.name = file_.value_of(item).text;
      } else if (item.key == "set") {
        row.settings = settings(item);
      } else if (item.key == "reference") {
        read_reference(item, row);
      } else {
        unknown(item, {"name", "set", "reference"});
      }
    }
    if (normalised(row.name).empty() || row.name.size() > longest_name) {
      file_.fail(table, fmt::format("a case needs a name, of at most {} bytes", longest_name));
    }
    return row;
  }

  void read_reference(const Item& table, StudyDefinition::Case& row) const {
    for (const Item& item : file_.members(table)) {
      if (item.key == "fitted") {
        if (!item.node->is_boolean()) {
          file_.fail(item, "expected true or false, without quotes");
        }
        row.fitted = item.node->value_or(false);
        continue;
      }
      if (item.key != "geomean" && item.key != "max") {
        unknown(item, {"geomean", "max", "fitted"});
      }
      const std::optional<double> speedup = item.node->value<double>();
      if (!speedup || !std::isfinite(*speedup) || *speedup <= 0) {
        file_.fail(item, "expected a speedup: a number above 0, without quotes");
      }
      (item.key == "max" ? row.reference_max : row.reference_geomean) = speedup;
    }
  }

  TomlFile file_;
  fs::path path_;
};

} // namespace

StudyDefinition load_study(const std::string& source) {
  if (!names_a_file(source)) {
    return load_shipped_study(source);
  }
  const std::string text = read_guarded(source, toml_size_limit);
  std::error_code ignored;
  const bool is_file = source != "-" && fs::is_regular_file(source, ignored);
  return Reader{text, source}.study(is_file ? fs::canonical(source).string() : text);
}

StudyDefinition load_shipped_study(std::string_view name) {
  const ShippedFile& file = find_shipped(ShippedCategory::studies, name);
  return Reader{file.text, file.path}.study(file.path);
}

} // namespace laegis
