#include "models/base/config/value.h"

#include "models/base/util/errors.h"
#include "models/base/util/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <span>

namespace laegis {
namespace {

struct Unit {
  std::string_view name;
  std::uint64_t scale;
  bool printed = true;
};
using Units = std::span<const Unit>;

constexpr std::uint64_t kilo = 1'000;
constexpr std::uint64_t mega = kilo * kilo;
constexpr std::uint64_t giga = mega * kilo;
constexpr std::uint64_t tera = giga * kilo;

// The printed units of each table ascend.
constexpr auto size_units = std::to_array<Unit>({{"B", 1},
                                                 {"KiB", 1ULL << 10},
                                                 {"MiB", 1ULL << 20},
                                                 {"GiB", 1ULL << 30},
                                                 {"TiB", 1ULL << 40},
                                                 {"kB", kilo, false},
                                                 {"MB", mega, false},
                                                 {"GB", giga, false},
                                                 {"TB", tera, false}});
constexpr auto time_units = std::to_array<Unit>({{"ps", 1},
                                                 {"ns", kilo},
                                                 {"us", mega},
                                                 {"ms", giga},
                                                 {"s", tera},
                                                 {"\u00b5s", mega, false},
                                                 {"\u03bcs", mega, false}});
constexpr auto rate_units = std::to_array<Unit>({{"B/s", 1},
                                                 {"kB/s", kilo},
                                                 {"MB/s", mega},
                                                 {"GB/s", giga},
                                                 {"TB/s", tera},
                                                 {"KiB/s", 1ULL << 10, false},
                                                 {"MiB/s", 1ULL << 20, false},
                                                 {"GiB/s", 1ULL << 30, false},
                                                 {"TiB/s", 1ULL << 40, false}});
constexpr auto frequency_units =
    std::to_array<Unit>({{"Hz", 1}, {"kHz", kilo}, {"MHz", mega}, {"GHz", giga}});
constexpr auto cycle_units = std::to_array<Unit>({{"cycles", 1}, {"cycle", 1, false}});
constexpr auto share_units = std::to_array<Unit>({{"%", SizeOrShare::whole / 100}});

// Doubles hold every whole number up to here, so a value survives being printed and read again.
constexpr double largest_quantity = 1e15;

std::string print(std::uint64_t number, Units units, bool whole_only = false) {
  Unit best = units.front();
  for (const Unit& unit : units) {
    if (unit.printed && number >= unit.scale && (!whole_only || number % unit.scale == 0)) {
      best = unit;
    }
  }
  return fmt::format("{}{}", static_cast<double>(number) / static_cast<double>(best.scale),
                     best.name);
}

std::string names_of(Units units) {
  std::vector<std::string> names;
  for (const Unit& unit : units) {
    if (unit.printed) {
      names.emplace_back(unit.name);
    }
  }
  return join(names);
}

std::uint64_t parse_quantity(std::string_view typed, Units units) {
  const std::string text = normalised(typed);
  double number = 0;
  const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error == std::errc::invalid_argument || std::isnan(number)) {
    throw InputError(fmt::format("'{}' is not a number with a unit ({})", typed, names_of(units)));
  }
  const std::string name = normalised({rest, text.data() + text.size()});
  if (name.empty()) {
    throw InputError(fmt::format("'{}' needs a unit: {}", typed, names_of(units)));
  }
  if (name.starts_with(',')) {
    throw InputError(fmt::format("'{}' has a comma, which is ambiguous: write 1.5 or 1500", typed));
  }
  const auto unit =
      std::ranges::find(units, name, [](const Unit& each) { return normalised(each.name); });
  if (unit == units.end()) {
    throw InputError(fmt::format("'{}' has the wrong unit; use {}", typed, names_of(units)));
  }
  for (const std::string_view bits : {"Kb", "Mb", "Gb", "Tb"}) {
    if (typed.find(bits) != std::string_view::npos) {
      throw InputError(fmt::format("'{}' reads as bits; give bytes, with a capital B", typed));
    }
  }
  if (number < 0) {
    throw InputError(fmt::format("'{}' is negative", typed));
  }
  const double scaled = std::round(number * static_cast<double>(unit->scale));
  if (error == std::errc::result_out_of_range || (number > 0 && scaled == 0)) {
    throw InputError(fmt::format("'{}' is too large or too small to hold", typed));
  }
  if (scaled > largest_quantity) {
    throw InputError(fmt::format("'{}' is too large", typed));
  }
  return static_cast<std::uint64_t>(scaled);
}

Value quantity(std::string_view text, Units units) {
  const std::uint64_t number = parse_quantity(text, units);
  return {print(number, units), number};
}

Value size(std::string_view text) {
  const std::uint64_t number = parse_quantity(text, size_units);
  return {to_text(Bytes{number}), number};
}

Value share(std::string_view text) {
  Value value = quantity(text, share_units);
  value.is_share = true;
  return value;
}

Value count(std::string_view typed) {
  const std::string text = normalised(typed);
  std::int64_t number = 0;
  const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error == std::errc::invalid_argument || rest != text.data() + text.size()) {
    throw InputError(fmt::format("'{}' is not a whole number", typed));
  }
  if (text.starts_with('-')) {
    throw InputError(fmt::format("'{}' is negative", typed));
  }
  if (error == std::errc::result_out_of_range) {
    throw InputError(fmt::format("'{}' is too large", typed));
  }
  return {std::to_string(number), static_cast<std::uint64_t>(number)};
}

Value flag(std::string_view typed) {
  const std::string text = normalised(typed);
  if (text != "true" && text != "false") {
    throw InputError(fmt::format("'{}' is neither true nor false", typed));
  }
  return {text, text == "true" ? 1U : 0U};
}

} // namespace

std::string_view name_of(Kind kind) {
  constexpr std::array names{"flag",      "count",  "size",   "size or share", "time", "rate",
                             "frequency", "cycles", "choice", "path",          "text"};
  return names.at(static_cast<std::size_t>(kind));
}

Value parse_value(Kind kind, std::string_view text) {
  switch (kind) {
  case Kind::flag: return flag(text);
  case Kind::count: return count(text);
  case Kind::size: return size(text);
  case Kind::size_or_share: return normalised(text).ends_with('%') ? share(text) : size(text);
  case Kind::time: return quantity(text, time_units);
  case Kind::rate: return quantity(text, rate_units);
  case Kind::frequency: return quantity(text, frequency_units);
  case Kind::cycles: return quantity(text, cycle_units);
  case Kind::path:
  case Kind::text: return {std::string{text}};
  case Kind::choice: break;
  }
  return {normalised(text)};
}

std::string to_text(Bytes size) { return print(size.value, size_units, true); }

std::string to_text(Time time) {
  return print(static_cast<std::uint64_t>(time.count()), time_units);
}

} // namespace laegis
