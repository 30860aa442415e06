#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace laegis::report {

/// A measurement that a run may lack.
using OptionalValue = std::optional<double>;

enum class Unit : std::uint8_t { count, ratio, percent, milliseconds, microseconds, number };

/// Three or four digits, as in "1,024", "2.36" or "0.0125".
std::string figure_of(double value, Unit unit);
/// The same with the unit's symbol, or a dash.
std::string text_of(OptionalValue value, Unit unit);

} // namespace laegis::report
