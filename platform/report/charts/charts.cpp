#include "platform/report/charts/charts.h"

#include <fmt/format.h>

namespace laegis::report {

OptionalValue total_at(const std::vector<Series>& series, std::size_t index) {
  OptionalValue total;
  for (const Series& each : series) {
    if (const OptionalValue value = each.values.at(index)) {
      total = total.value_or(0) + *value;
    }
  }
  return total;
}

std::string tip_for(const Chart& chart, const Series& series, std::size_t category) {
  return fmt::format("{}, {}: {}", chart.categories.at(category), series.name,
                     text_of(series.values.at(category), chart.unit));
}

} // namespace laegis::report
