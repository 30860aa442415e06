#include "platform/report/html/numbers.h"

#include <fmt/format.h>

#include <array>

namespace laegis::report {
namespace {

std::string with_thousands(double value) {
  std::string digits = fmt::format("{:.0f}", value);
  for (std::size_t end = digits.size(); end > 3; end -= 3) {
    digits.insert(end - 3, ",");
  }
  return digits;
}

} // namespace

std::string figure_of(double value, Unit unit) {
  if (unit == Unit::percent) {
    return fmt::format("{:.1f}", value);
  }
  if (value >= 100 || value == 0 || unit == Unit::count) {
    return with_thousands(value);
  }
  if (value < 1 && unit != Unit::ratio) {
    return fmt::format("{:.3g}", value);
  }
  // Times get a fourth digit, since a study's often differ by less than a percent.
  return fmt::format("{:.{}f}", value,
                     (value >= 10 ? 1 : 2) + (unit == Unit::milliseconds ? 1 : 0));
}

std::string text_of(OptionalValue value, Unit unit) {
  constexpr std::array symbols{"", "×", "%", " ms", " µs", ""};
  return value ? figure_of(*value, unit) + symbols.at(static_cast<std::size_t>(unit)) : "–";
}

} // namespace laegis::report
