#pragma once

#include "models/base/config/registry.h"

#include <concepts>

namespace laegis {

template <class T>
consteval Kind kind_of() {
  if (std::same_as<T, bool>) {
    return Kind::flag;
  }
  if (std::same_as<T, Count>) {
    return Kind::count;
  }
  if (std::same_as<T, Bytes>) {
    return Kind::size;
  }
  if (std::same_as<T, SizeOrShare>) {
    return Kind::size_or_share;
  }
  if (std::same_as<T, Time>) {
    return Kind::time;
  }
  if (std::same_as<T, Rate>) {
    return Kind::rate;
  }
  if (std::same_as<T, Frequency>) {
    return Kind::frequency;
  }
  if (std::same_as<T, Cycles>) {
    return Kind::cycles;
  }
  if (std::same_as<T, FreeText>) {
    return Kind::text;
  }
  return std::same_as<T, Path> ? Kind::path : Kind::choice;
}

/// Declares a parameter, at namespace scope beside its use. `config[parameter]` reads it.
template <class T>
class Param {
public:
  Param(Model owner, std::string_view key, std::string_view fallback, Range range,
        std::string_view help)
      : key_(key) {
    Registry::instance().add({owner, std::string{key}, kind_of<T>(), fallback, range, help});
  }

  Param(Model owner, std::string_view key, bool fallback, std::string_view help)
    requires std::same_as<T, bool>
      : Param(owner, key, fallback ? "true" : "false", Range{}, help) {}

  Param(Model owner, std::string_view key, std::string_view help)
    requires std::same_as<T, Path> || std::same_as<T, FreeText>
      : Param(owner, key, "", Range{}, help) {}

  std::string_view key() const { return key_; }

  static T convert(const Value& value) {
    if constexpr (std::same_as<T, bool>) {
      return value.number != 0;
    } else if constexpr (std::same_as<T, Path> || std::same_as<T, FreeText> ||
                         std::same_as<T, std::string>) {
      return {value.text};
    } else if constexpr (std::same_as<T, SizeOrShare>) {
      return {value.number, value.is_share};
    } else {
      return T(value.number);
    }
  }

private:
  std::string_view key_;
};

/// A parameter that is one of a few words. The first is its default.
class Choice {
public:
  Choice(Model owner, std::string_view key, std::initializer_list<std::string_view> choices,
         std::string_view help)
      : key_(key) {
    Declaration declaration{owner, std::string{key}, Kind::choice, *choices.begin(), {}, help};
    declaration.choices.assign(choices.begin(), choices.end());
    Registry::instance().add(std::move(declaration));
  }

  std::string_view key() const { return key_; }
  static std::string convert(const Value& value) { return value.text; }

private:
  std::string_view key_;
};

} // namespace laegis
