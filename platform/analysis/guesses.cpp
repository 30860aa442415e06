#include "platform/analysis/guesses.h"

#include "platform/scenario/setup.h"

#include <fmt/format.h>

#include <cmath>

namespace laegis {
namespace {

/// What `Value::number` counts. Nothing if it is no quantity.
std::optional<std::string_view> base_unit_of(const Config::Entry& entry) {
  switch (entry.declaration->kind) {
  case Kind::count: return "";
  case Kind::size: return "B";
  case Kind::time: return "ps";
  case Kind::rate: return "B/s";
  case Kind::frequency: return "Hz";
  case Kind::cycles: return "cycles";
  default: return std::nullopt;
  }
}

} // namespace

std::string guess_mark_of(const Config::Entry& entry) {
  const std::string& key = entry.declaration->key;
  if (const std::string mark = mark_of(entry.source); !mark.empty()) {
    return mark == "fitted" || mark == "assumed" ? mark : "";
  }
  const Kind kind = entry.declaration->kind;
  const bool is_cost =
      kind == Kind::time || kind == Kind::rate || kind == Kind::frequency || kind == Kind::cycles;
  // A key without a dot is the simulator's own, such as `quantum`.
  const bool is_of_machine = key.find('.') != std::string::npos && !key.starts_with("workload.");
  return entry.source.layer == Layer::fallback && is_cost && is_of_machine ? "default" : "";
}

std::optional<std::string> scaled_value(const Config::Entry& entry, double factor) {
  const Declaration& declaration = *entry.declaration;
  if (declaration.kind == Kind::flag && factor > 1) {
    return entry.value.number != 0 ? "false" : "true";
  }
  const std::optional<std::string_view> unit = base_unit_of(entry);
  if (!unit) {
    return std::nullopt;
  }
  const auto limit = [&](std::string_view text) {
    return static_cast<double>(parse_value(declaration.kind, text).number);
  };
  const double number = std::clamp(std::round(static_cast<double>(entry.value.number) * factor),
                                   limit(declaration.range.min), limit(declaration.range.max));
  const std::string text =
      parse_value(declaration.kind, fmt::format("{:.0f}{}", number, *unit)).text;
  return text != entry.value.text ? std::optional{text} : std::nullopt;
}

} // namespace laegis
