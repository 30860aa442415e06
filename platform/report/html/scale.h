#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace laegis::report {

/// A measurement that a run may lack.
using OptionalValue = std::optional<double>;

enum class Unit : std::uint8_t { count, ratio, percent, milliseconds, microseconds, number };

/// Three or four digits, as in "1,024", "2.36" or "0.0125".
std::string figure_of(double value, Unit unit);
/// The same with the unit's symbol, or a dash.
std::string text_of(OptionalValue value, Unit unit);

/// Maps values from zero up to a round number onto the pixels from `from` to `to`.
class Scale {
public:
  Scale(double largest, double from, double to, int most_steps = 8);

  /// Ends at `largest` itself, and not at the next round number.
  static Scale exact(double largest, double from, double to);

  double operator()(double value) const { return from_ + (to_ - from_) * value / limit_; }
  double limit() const { return limit_; }
  std::vector<double> ticks() const;
  static std::string label(double tick);

private:
  double from_;
  double to_;
  double step_;
  double limit_;
};

} // namespace laegis::report
