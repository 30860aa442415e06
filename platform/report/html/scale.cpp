#include "platform/report/html/scale.h"

#include <fmt/format.h>

#include <array>
#include <cmath>

namespace laegis::report {
namespace {

constexpr double rounding_slack = 1e-9;

std::string with_thousands(double value) {
  std::string digits = fmt::format("{:.0f}", value);
  for (std::size_t end = digits.size(); end > 3; end -= 3) {
    digits.insert(end - 3, ",");
  }
  return digits;
}

/// The least of 1, 2 or 5 times a power of ten that is at least `value`.
double round_step(double value) {
  const double power = std::pow(10, std::floor(std::log10(value)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= value * (1 - rounding_slack)) {
      return factor * power;
    }
  }
  return 10 * power;
}

double or_one(double largest) { return largest > 0 ? largest : 1; }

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

Scale::Scale(double largest, double from, double to, int most_steps)
    : from_(from), to_(to), step_(round_step(or_one(largest) / most_steps)),
      limit_(step_ * std::ceil(or_one(largest) / step_ - rounding_slack)) {}

Scale Scale::exact(double largest, double from, double to) {
  Scale scale{largest, from, to, 10};
  scale.limit_ = or_one(largest);
  return scale;
}

std::vector<double> Scale::ticks() const {
  std::vector<double> ticks;
  for (int i = 0; i <= limit_ / step_ + rounding_slack; ++i) {
    ticks.push_back(i * step_);
  }
  return ticks;
}

std::string Scale::label(double tick) {
  return tick >= 1000 ? with_thousands(tick) : fmt::format("{:g}", tick);
}

} // namespace laegis::report
