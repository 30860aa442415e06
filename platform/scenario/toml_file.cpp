#include "platform/scenario/toml_file.h"

#include "models/base/util/errors.h"
#include "models/base/util/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace laegis {
namespace {

constexpr int nesting_limit = 8;

// The parser bounds the nesting of values but not of dotted keys, which could exhaust the stack.
void check_dotted_keys(std::string_view text, const std::string& source) {
  constexpr int dot_limit = 100;
  int line = 1;
  int dots = 0;
  for (const char letter : text) {
    line += letter == '\n' ? 1 : 0;
    dots = letter == '\n' ? 0 : dots + (letter == '.' ? 1 : 0);
    if (dots > dot_limit) {
      throw InputError(
          fmt::format("{}:{}: a line may have at most {} dots, and keys may nest {} deep", source,
                      line, dot_limit, nesting_limit));
    }
  }
}

} // namespace

TomlFile::TomlFile(std::string_view text, std::string source, Layer layer)
    : source_(std::move(source)), layer_(layer) {
  check_dotted_keys(text, source_);
  try {
    root_ = toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw InputError(
        fmt::format("{}:{}: {}", source_, error.source().begin.line, error.description()));
  }
}

TomlFile::Items TomlFile::members(const Item& table) const {
  if (!table.node->is_table()) {
    fail(table, "expected a table");
  }
  Items items;
  for (const auto& [name, node] : *table.node->as_table()) {
    items.push_back({normalised(name.str()), &node});
  }
  return in_order(std::move(items));
}

TomlFile::Items TomlFile::flattened(const Items& items) const {
  Items values;
  for (const Item& item : items) {
    flatten(item, 1, values);
  }
  return in_order(std::move(values));
}

// NOLINTNEXTLINE(misc-no-recursion): bounded by nesting_limit
void TomlFile::flatten(const Item& item, int depth, Items& values) const {
  const toml::table* table = item.node->as_table();
  if (depth > nesting_limit) {
    fail(item, fmt::format("keys may nest at most {} deep", nesting_limit));
  } else if (table == nullptr || table->contains("value")) {
    values.push_back(item);
  } else {
    for (const auto& [name, node] : *table) {
      flatten({item.key + "." + normalised(name.str()), &node}, depth + 1, values);
    }
  }
}

TomlFile::Items TomlFile::in_order(Items items) const {
  std::ranges::stable_sort(items, [](const Item& one, const Item& other) {
    return one.node->source().begin < other.node->source().begin;
  });
  std::map<std::string_view, const toml::node*> seen;
  for (const Item& item : items) {
    if (const auto [twin, is_first] = seen.emplace(item.key, item.node); !is_first) {
      fail(item, "is also set at " + place_of(*twin->second));
    }
  }
  return items;
}

Setting TomlFile::value_of(const Item& item) const {
  const toml::node& node = *item.node;
  const auto spelled = [&](std::string text) {
    return Setting{item.key, std::move(text), place_of(node), layer_, node.is_string()};
  };
  if (const auto* text = node.as_string()) {
    return spelled(text->get());
  }
  if (const auto* integer = node.as_integer()) {
    return spelled(std::to_string(integer->get()));
  }
  if (const auto* real = node.as_floating_point()) {
    return spelled(fmt::format("{}", real->get()));
  }
  if (const auto* flag = node.as_boolean()) {
    return spelled(flag->get() ? "true" : "false");
  }
  fail(item, "expected one value: a whole number, true, false, or text in quotes");
}

Setting TomlFile::setting_of(const Item& item) const {
  const toml::table* table = item.node->as_table();
  if (table == nullptr || !table->contains("value")) {
    return value_of(item);
  }
  Setting setting = value_of({item.key, table->get("value")});
  const std::vector<std::string> marks{"published", "derived", "fitted", "assumed"};
  for (const auto& [mark, note] : *table) {
    if (std::ranges::count(marks, mark.str()) > 0) {
      setting.basis = fmt::format("{}: {}", mark.str(), value_of({item.key, &note}).text);
    } else if (mark != "value") {
      fail({item.key, &note}, unknown_choice("mark", mark.str(), marks));
    }
  }
  return setting;
}

std::vector<Setting> TomlFile::settings_of(const Items& items) const {
  std::vector<Setting> settings;
  for (const Item& item : flattened(items)) {
    settings.push_back(setting_of(item));
  }
  return settings;
}

std::vector<Setting> TomlFile::texts_of(const Item& item) const {
  std::vector<const toml::node*> nodes{item.node};
  if (const toml::array* list = item.node->as_array()) {
    nodes.clear();
    for (const toml::node& node : *list) {
      nodes.push_back(&node);
    }
  }
  std::vector<Setting> texts;
  for (const toml::node* node : nodes) {
    if (!node->is_string()) {
      fail({item.key, node}, R"(expected a list of texts in quotes, such as ["a", "b"])");
    }
    texts.push_back(value_of({item.key, node}));
  }
  return texts;
}

std::string TomlFile::place_of(const toml::node& node) const {
  return fmt::format("{}:{}", source_, node.source().begin.line);
}

void TomlFile::fail(const Item& item, std::string_view cause) const {
  throw InputError(fmt::format("{}: {}: {}", place_of(*item.node), item.key, cause));
}

} // namespace laegis
