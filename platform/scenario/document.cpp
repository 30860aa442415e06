#include "platform/scenario/document.h"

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

} // namespace

Document parse_toml(std::string_view text, const std::string& source, Layer layer) {
  const TomlFile file{text, source, layer};
  Document document;
  TomlFile::Items parameters;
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
    } else if (item.key != "inject") {
      parameters.push_back(item);
    } else if (item.node->is_array_of_tables() && layer == Layer::file) {
      document.injections = injections_of(file, *item.node->as_array());
    } else {
      file.fail(item, "a scenario starts each injection with [[inject]]");
    }
  }
  document.settings = file.settings_of(parameters);
  return document;
}

} // namespace laegis
