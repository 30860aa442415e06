#include "platform/scenario/document.h"

#include "models/base/util/text.h"
#include "platform/scenario/toml_file.h"

namespace laegis {
namespace {

std::vector<Injection> injections_of(const TomlFile& file, const toml::array& tables) {
  std::vector<Injection> injections;
  for (const toml::node& table : tables) {
    std::vector<Setting> fields;
    for (const TomlFile::Item& field : file.members({"inject", &table})) {
      fields.push_back(file.value_of(field));
    }
    injections.push_back(parse_injection(fields, file.place_of(table)));
  }
  return injections;
}

/// Each key of the nth table becomes one of "tenantN".
std::vector<Setting> tenant_settings(const TomlFile& file, const TomlFile::Item& list,
                                     Layer layer) {
  const toml::array& tables = *list.node->as_array();
  std::vector<Setting> settings{
      {"tenant.count", std::to_string(tables.size()), file.place_of(tables.back()), layer}};
  for (std::size_t index = 0; index < tables.size(); ++index) {
    for (TomlFile::Item item : file.flattened(file.members({list.key, &tables[index]}))) {
      const toml::array* gpus = item.key == "gpus" ? item.node->as_array() : nullptr;
      item.key = "tenant" + std::to_string(index) + "." + item.key;
      if (gpus == nullptr) {
        settings.push_back(file.setting_of(item));
        continue;
      }
      std::vector<std::string> numbers;
      for (const toml::node& gpu : *gpus) {
        numbers.push_back(file.value_of({item.key, &gpu}).text);
      }
      settings.push_back({item.key, join(numbers, ","), file.place_of(*gpus), layer});
    }
  }
  return settings;
}

} // namespace

Document parse_toml(std::string_view text, const std::string& source, Layer layer) {
  const TomlFile file{text, source, layer};
  Document document;
  TomlFile::Items parameters;
  std::vector<Setting> of_tenants;
  for (const TomlFile::Item& item : file.members()) {
    if (item.key == "description") {
      document.description = file.value_of(item).text;
    } else if (item.key == "base" && layer == Layer::file) {
      file.fail(item, "only a preset or a scheme has a base; a scenario sets preset and scheme");
    } else if (item.key == "base") {
      document.base = file.value_of(item);
    } else if (item.key == "plugins") {
      document.plugins = file.texts_of(item);
    } else if (item.key == "axes" || item.key == "case" || item.key == "set") {
      file.fail(item, "this is a study; run it with laegis sweep");
    } else if (item.key == "tenant" && item.node->is_array_of_tables() && layer == Layer::file) {
      of_tenants = tenant_settings(file, item, layer);
    } else if (item.key == "tenants") {
      file.fail(item, "start each tenant with [[tenant]]");
    } else if (item.key != "inject") {
      parameters.push_back(item);
    } else if (item.node->is_array_of_tables() && layer == Layer::file) {
      document.injections = injections_of(file, *item.node->as_array());
    } else {
      file.fail(item, "a scenario starts each injection with [[inject]]");
    }
  }
  document.settings = file.settings_of(parameters);
  document.settings.insert(document.settings.end(), of_tenants.begin(), of_tenants.end());
  return document;
}

} // namespace laegis
