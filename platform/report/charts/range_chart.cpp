#include "platform/report/charts/charts.h"

#include <algorithm>

namespace laegis::report {
namespace {

std::string span_at(const Chart& chart, std::size_t row) {
  std::string text;
  for (const Series& series : chart.series) {
    if (series.values[row]) {
      text += (text.empty() ? "" : " / ") + text_of(series.values[row], chart.unit);
    }
  }
  return text;
}

Markup draw_ranges(const Chart& chart, double centre, Layout layout) {
  constexpr double thickness = 8;
  Canvas canvas{chart.title, layout};
  for (const Series& series : chart.series) {
    canvas.key(series.name, series.colour);
  }
  std::vector<std::string> captions(chart.categories.size());
  for (std::size_t row = 0; row < captions.size(); ++row) {
    captions[row] = span_at(chart, row);
  }
  const RowFrame frame{canvas, chart.categories, captions};
  const Box& plot = frame.plot();
  const auto [least, most] = extent_of(chart);
  const Scale x = Scale::rounded(std::min(least, centre), std::max(most, centre),
                                 {plot.left, plot.right}, canvas.narrow ? 5 : 10);
  canvas.x_axis(x, plot, chart.value_label);
  for (std::size_t row = 0; row < captions.size(); ++row) {
    const double middle = frame.middle_of(row);
    double y = middle - thickness * static_cast<double>(chart.series.size()) / 2;
    for (const Series& series : chart.series) {
      if (const OptionalValue value = series.values[row]) {
        canvas.rect({x(std::min(*value, centre)), y, x(std::max(*value, centre)), y + thickness},
                    series.colour, tip_for(chart, series, row));
      }
      y += thickness;
    }
    canvas.line({x(centre), middle - 12}, {x(centre), middle + 12}, colour::ink);
    frame.label(row, plot.right);
  }
  return canvas.finish(plot.bottom + 38);
}

} // namespace

Drawing range_chart(const Chart& chart, double centre) {
  return in_both_layouts([&](Layout layout) { return draw_ranges(chart, centre, layout); });
}

} // namespace laegis::report
