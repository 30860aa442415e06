#include "platform/report/charts/charts.h"

#include <fmt/format.h>

namespace laegis::report {
namespace {

/// Shapes as well as colours tell the lines apart, in print too.
Markup marker(std::size_t series, Point at, std::string_view colour, const Markup& tip = {}) {
  constexpr std::array shapes{"m-4 -4h8v8h-8z", "m0 -5l5 9h-10z", "m0 -5l5 5l-5 5l-5 -5z"};
  const std::size_t shape = series % (shapes.size() + 1);
  return shape == 0 ? tag("circle", {{"cx", at.x}, {"cy", at.y}, {"r", 4}, {"fill", colour}}, tip)
                    : tag("path",
                          {{"d", fmt::format("M{:.1f} {:.1f}{}", at.x, at.y, shapes.at(shape - 1))},
                           {"fill", colour}},
                          tip);
}

void draw_line(Canvas& canvas, const Chart& chart, std::size_t index, const std::vector<double>& xs,
               const Scale& y) {
  const Series& series = chart.series[index];
  std::string path;
  Markup markers;
  for (std::size_t i = 0; i < xs.size(); ++i) {
    if (const OptionalValue value = series.values[i]) {
      const Point at{xs[i], y(*value)};
      path += fmt::format("{}{:.1f} {:.1f}", i > 0 && series.values[i - 1] ? 'L' : 'M', at.x, at.y);
      markers += marker(index, at, series.colour, tag("title", tip_for(chart, series, i)));
    }
  }
  canvas.add(
      tag("path", {{"d", path}, {"fill", "none"}, {"stroke", series.colour}, {"stroke-width", 2}}) +
      markers);
}

Markup draw_lines(const Chart& chart, const std::vector<double>& positions, Layout layout) {
  Canvas canvas{chart.title, layout};
  for (std::size_t i = 0; i < chart.series.size(); ++i) {
    canvas.add(marker(i, canvas.key(chart.series[i].name), chart.series[i].colour));
  }
  const Box plot{canvas.margin + 58, canvas.top(), canvas.width - canvas.margin,
                 canvas.top() + 260};
  const std::string logarithmic = ", logarithmic";

  const auto [least, most] = extent_of(chart);
  const bool spans_decades = least > 0 && most > 100 * least;
  const Scale y = spans_decades
                      ? Scale::logarithmic(least / 1.3, most * 1.3, {plot.bottom, plot.top})
                      : Scale::rounded(0, 1.06 * most, {plot.bottom, plot.top}, 8);
  const bool by_ratios = suits_logarithm(positions);
  const Scale::Pixels across{plot.left + 14, plot.right - 14};
  const Scale x = by_ratios ? Scale::logarithmic(positions.front(), positions.back(), across)
                            : Scale::exact(positions.front(), positions.back(), across);
  std::vector<Tick> ticks;
  std::vector<double> xs;
  for (std::size_t i = 0; i < positions.size(); ++i) {
    ticks.push_back({positions[i], chart.categories[i]});
    xs.push_back(x(positions[i]));
  }
  canvas.x_axis(x, plot, chart.category_label + (by_ratios ? logarithmic : ""), ticks);
  canvas.y_axis(y, plot, chart.value_label + (spans_decades ? logarithmic : ""));
  for (std::size_t i = 0; i < chart.series.size(); ++i) {
    draw_line(canvas, chart, i, xs, y);
  }
  return canvas.finish(plot.bottom + 38);
}

} // namespace

Drawing line_chart(const Chart& chart, const std::vector<double>& positions) {
  return in_both_layouts([&](Layout layout) { return draw_lines(chart, positions, layout); });
}

} // namespace laegis::report
