#include "platform/report/charts/scale.h"

#include "platform/report/html/numbers.h"

#include <fmt/format.h>

#include <cmath>

namespace laegis::report {
namespace {

constexpr double rounding_slack = 1e-9;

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

double narrowest_gap(const std::vector<double>& values, const Scale& scale) {
  double narrowest = 1;
  for (std::size_t i = 1; i < values.size(); ++i) {
    narrowest = std::min(narrowest, scale(values[i]) - scale(values[i - 1]));
  }
  return narrowest;
}

} // namespace

Scale Scale::exact(double least, double most, Pixels pixels, int most_steps) {
  const double span = most > least ? most - least : std::max(least, 1.0);
  return {least, least + span, pixels, round_step(span / most_steps)};
}

Scale Scale::rounded(double least, double most, Pixels pixels, int most_steps) {
  Scale scale = exact(least, most, pixels, most_steps);
  scale.least_ = scale.step_ * std::floor(scale.least_ / scale.step_ + rounding_slack);
  scale.most_ = scale.step_ * std::ceil(scale.most_ / scale.step_ - rounding_slack);
  return scale;
}

Scale Scale::logarithmic(double least, double most, Pixels pixels) {
  return {least, most > least ? most : 2 * least, pixels, 0};
}

double Scale::operator()(double value) const {
  const double share = step_ > 0 ? (value - least_) / (most_ - least_)
                                 : std::log(value / least_) / std::log(most_ / least_);
  return std::lerp(pixels_.from, pixels_.to, share);
}

std::vector<Tick> Scale::ticks() const {
  const double first = step_ > 0 ? least_ / step_ : std::log10(least_);
  const double last = step_ > 0 ? most_ / step_ : std::log10(most_);
  std::vector<Tick> ticks;
  for (auto i = std::lround(std::ceil(first - rounding_slack));
       i <= std::lround(std::floor(last + rounding_slack)); ++i) {
    const auto n = static_cast<double>(i);
    const double value = step_ > 0 ? n * step_ : std::pow(10, n);
    ticks.push_back({value, label(value)});
  }
  return ticks;
}

std::string Scale::label(double tick) {
  return tick >= 1000 && tick == std::round(tick) ? figure_of(tick, Unit::count)
                                                  : fmt::format("{:g}", tick);
}

bool suits_logarithm(const std::vector<double>& values) {
  if (values.size() < 3 || values.front() <= 0) {
    return false;
  }
  const double least = values.front();
  const double most = values.back();
  return narrowest_gap(values, Scale::logarithmic(least, most, {0, 1})) >
         2 * narrowest_gap(values, Scale::exact(least, most, {0, 1}));
}

} // namespace laegis::report
