#include "platform/cli/describe_key.h"

#include "models/base/util/text.h"
#include "platform/cli/common/table.h"
#include "platform/scenario/loading.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace laegis::cli {
namespace {

std::map<std::string, Json> shipped_values() {
  std::map<std::string, Json> values; // by key
  for (const auto& [category, kind] :
       {std::pair{ShippedCategory::presets, "preset"}, {ShippedCategory::schemes, "scheme"}}) {
    for (const std::string& name : shipped_names(category)) {
      for (const Setting& setting : load_shipped(category, name).settings) {
        if (setting.place.find('/' + name + ".toml") == std::string::npos) {
          continue; // it is its base's
        }
        values[setting.key].push_back(
            {{"kind", kind}, {"name", name}, {"value", setting.text}, {"basis", setting.basis}});
      }
    }
  }
  return values;
}

Json declaration_json(const Declaration& declaration) {
  Json json{{"key", declaration.key},
            {"kind", name_of(declaration.kind)},
            {"help", declaration.help},
            {"default", declaration.fallback}};
  if (declaration.kind == Kind::choice) {
    json["choices"] = Registry::instance().choices_of(declaration);
  } else if (!declaration.range.min.empty()) {
    json["range"] = {declaration.range.min, declaration.range.max};
  }
  return json;
}

} // namespace

Json declarations_of(const std::string& key) {
  const std::map<std::string, Json> shipped = shipped_values();
  Json found = Json::array();
  Json previous;
  for (const Declaration* declaration : Registry::instance().declarations()) {
    if (declaration->key != key && !declaration->key.starts_with(key + '.')) {
      continue;
    }
    // Several models often declare a key alike.
    if (const Json json = declaration_json(*declaration); std::exchange(previous, json) != json) {
      found.push_back(json);
      found.back()["set_by"] =
          shipped.contains(declaration->key) ? shipped.at(declaration->key) : Json::array();
    }
    if (const Model owner = declaration->owner; owner != every_model) {
      found.back()["only_with"][model_key(owner.seam)].push_back(owner.name);
    }
  }
  return found;
}

std::string declarations_text(const Json& declarations) {
  std::vector<std::string> paragraphs;
  for (const Json& each : declarations) {
    std::vector<Row> facts{{"kind", each["kind"]}, {"default", each["default"]}};
    for (const auto& [field, separator] : {std::pair{"choices", ", "}, {"range", " to "}}) {
      if (each.contains(field)) {
        facts.push_back({field, join(each[field], separator)});
      }
    }
    const Json owners = each.value("only_with", Json::object());
    for (const auto& [key, models] : owners.items()) {
      facts.push_back({"only with", key + " = " + join(models)});
    }
    for (const Json& setter : each["set_by"]) {
      const std::string basis = setter["basis"];
      facts.push_back({setter.value("kind", "") + " " + setter.value("name", ""),
                       setter.value("value", "") + (basis.empty() ? "" : " (" + basis + ")")});
    }
    paragraphs.push_back(fmt::format("{}\n  {}\n{}", each.value("key", ""), each.value("help", ""),
                                     table(facts, "ll")));
  }
  return join(paragraphs, "\n");
}

} // namespace laegis::cli
