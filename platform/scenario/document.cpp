#include "platform/scenario/document.h"

#include "models/base/errors.h"
#include "models/base/text.h"

#include <fmt/core.h>
#include <toml++/toml.h>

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

class Flattener {
public:
  Flattener(const std::string& source, Layer layer) : source_(source), layer_(layer) {}

  Document run(const toml::table& root) {
    add_table(root, "", 1);
    return std::move(document_);
  }

private:
  std::string place_of(const toml::node& node) const {
    return fmt::format("{}:{}", source_, node.source().begin.line);
  }

  [[noreturn]] void fail(const toml::node& node, const std::string& key,
                         std::string_view cause) const {
    throw InputError(fmt::format("{}: {}: {}", place_of(node), key, cause));
  }

  // NOLINTNEXTLINE(misc-no-recursion): bounded by nesting_limit
  void add_table(const toml::table& table, const std::string& prefix, int depth) {
    for (const auto& [name, node] : table) {
      const std::string key = prefix + normalised(name.str());
      const toml::table* inner = node.as_table();
      if (depth > nesting_limit) {
        fail(node, key, fmt::format("keys may nest at most {} deep", nesting_limit));
      } else if (key == "description") {
        document_.description = setting_of(key, node).text;
      } else if (key == "inject") {
        add_injections(node);
      } else if (inner == nullptr) {
        add(setting_of(key, node), node);
      } else if (inner->contains("value")) {
        add(marked_setting(key, *inner), node);
      } else {
        add_table(*inner, key + ".", depth + 1);
      }
    }
  }

  void add_injections(const toml::node& node) {
    if (!node.is_array_of_tables() || layer_ != Layer::file) {
      fail(node, "inject", "a scenario starts each injection with [[inject]]");
    }
    for (const toml::node& table : *node.as_array()) {
      std::vector<Setting> fields;
      for (const auto& [name, value] : *table.as_table()) {
        fields.push_back(setting_of(normalised(name.str()), value));
      }
      document_.injections.push_back(parse_injection(fields, place_of(table)));
    }
  }

  void add(Setting setting, const toml::node& node) {
    const auto twin = std::ranges::find(document_.settings, setting.key, &Setting::key);
    if (twin != document_.settings.end()) {
      fail(node, setting.key, "is also set at " + twin->place);
    }
    document_.settings.push_back(std::move(setting));
  }

  /// `key = { value = ..., published = "source" }`, or `fitted` or `assumed`.
  Setting marked_setting(const std::string& key, const toml::table& table) const {
    Setting setting = setting_of(key, *table.get("value"));
    for (const auto& [mark, note] : table) {
      if (mark == "published" || mark == "fitted" || mark == "assumed") {
        setting.basis = fmt::format("{}: {}", mark.str(), setting_of(key, note).text);
      } else if (mark != "value") {
        fail(note, key, unknown_choice("mark", mark.str(), {"published", "fitted", "assumed"}));
      }
    }
    return setting;
  }

  Setting setting_of(const std::string& key, const toml::node& node) const {
    const auto spelled = [&](std::string text) {
      return Setting{key, std::move(text), place_of(node), layer_, node.is_string()};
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
    fail(node, key, "expected one value: a whole number, true, false, or text in quotes");
  }

  const std::string& source_;
  Layer layer_;
  Document document_;
};

} // namespace

Document parse_toml(std::string_view text, const std::string& source, Layer layer) {
  check_dotted_keys(text, source);
  try {
    return Flattener{source, layer}.run(toml::parse(text));
  } catch (const toml::parse_error& error) {
    throw InputError(
        fmt::format("{}:{}: {}", source, error.source().begin.line, error.description()));
  }
}

} // namespace laegis
