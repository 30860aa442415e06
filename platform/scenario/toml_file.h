#pragma once

#include "models/base/config/config.h"

#include <toml++/toml.h>

namespace laegis {

/// Parsed TOML, read by the rules that scenarios and studies share: keys are flat and in lower
/// case, they come in the file's order, and each error names the file and the line.
class TomlFile {
public:
  struct Item {
    std::string key;
    const toml::node* node;
  };
  using Items = std::vector<Item>;

  /// `source` names the text in error messages.
  TomlFile(std::string_view text, std::string source, Layer layer);

  /// What stands directly in the file, or in one of its tables.
  Items members() const { return members({"", &root_}); }
  Items members(const Item& table) const;
  /// Replaces each table by the values inside it, under dotted keys.
  Items flattened(const Items& items) const;

  /// One value.
  Setting value_of(const Item& item) const;
  /// One value, which may be marked: `{ value = ..., published = "source" }`.
  Setting setting_of(const Item& item) const;
  std::vector<Setting> settings_of(const Items& items) const;

  /// A list of texts, or one.
  std::vector<Setting> texts_of(const Item& item) const;

  std::string place_of(const toml::node& node) const;
  [[noreturn]] void fail(const Item& item, std::string_view cause) const;

private:
  void flatten(const Item& item, int depth, Items& values) const;
  Items in_order(Items items) const;

  std::string source_;
  Layer layer_;
  toml::table root_;
};

} // namespace laegis
