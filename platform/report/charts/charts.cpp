#include "platform/report/charts/charts.h"

#include <fmt/format.h>

#include <algorithm>

namespace laegis::report {

RowFrame::RowFrame(Canvas& canvas, std::vector<std::string> names,
                   std::vector<std::string> captions)
    : canvas_(canvas), names_(std::move(names)), captions_(std::move(captions)),
      captions_below_(canvas.narrow && Canvas::widest(names_) + Canvas::widest(captions_) >
                                           canvas.width - 3 * canvas.margin),
      pitch_(canvas.narrow ? (captions_below_ ? 62 : 44) : 24),
      plot_{canvas.margin + (canvas.narrow ? 4 : Canvas::widest(names_) + 16), canvas.top(),
            canvas.width - canvas.margin - (canvas.narrow ? 4 : Canvas::widest(captions_) + 16),
            canvas.top() + pitch_ * static_cast<double>(names_.size())} {}

double RowFrame::middle_of(std::size_t row) const {
  return plot_.top + pitch_ * static_cast<double>(row + 1) - 12;
}

void RowFrame::label(std::size_t row, double end) const {
  const double y = middle_of(row);
  if (canvas_.narrow) {
    canvas_.name({plot_.left + 3, y - pitch_ + 27}, names_[row], {}, plot_.right - plot_.left);
  } else {
    canvas_.name({plot_.left - 8, y}, names_[row], {"end"});
  }
  if (!captions_[row].empty()) {
    canvas_.text(canvas_.narrow ? Point{plot_.right, y - 18} : Point{end + 10, y}, captions_[row],
                 {canvas_.narrow ? "end" : "start"});
  }
}

std::pair<double, double> extent_of(const Chart& chart) {
  std::vector<double> values;
  for (const Series& series : chart.series) {
    for (const OptionalValue value : series.values) {
      if (value) {
        values.push_back(*value);
      }
    }
  }
  return values.empty() ? std::pair{0.0, 0.0}
                        : std::pair{std::ranges::min(values), std::ranges::max(values)};
}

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
