#include "platform/report/charts/charts.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace laegis::report {
namespace {

constexpr double cell_height = 24;
constexpr double gap_before_mean = 8;

/// Colour deepens with the logarithm: blue above `neutral`, and orange below it.
class Shading {
public:
  explicit Shading(const Chart& chart) {
    std::vector<double> values;
    for (const Series& series : chart.series) {
      for (const OptionalValue value : series.values) {
        if (value > 0) {
          values.push_back(*value);
        }
      }
    }
    if (!values.empty()) {
      least = std::ranges::min(values);
      most = std::ranges::max(values);
    }
    neutral_ = chart.unit == Unit::ratio ? 1 : least;
    reach_ = std::max({std::log(most / neutral_), std::log(neutral_ / least), std::log(1.5)});
  }

  std::string fill(double value) const {
    using Rgb = std::array<double, 3>;
    constexpr Rgb pale{245, 247, 249};
    const Rgb deep = value < neutral_ ? Rgb{235, 140, 30} : Rgb{66, 158, 220};
    std::string text = "#";
    for (std::size_t i = 0; i < pale.size(); ++i) {
      text += fmt::format("{:02x}", std::lround(std::lerp(pale[i], deep[i], depth(value))));
    }
    return text;
  }

  double least = 1;
  double most = 1;

private:
  double depth(double value) const {
    return value > 0 ? std::abs(std::log(value / neutral_)) / reach_ : 0;
  }

  double neutral_;
  double reach_;
};

void draw_heat_legend(Canvas& canvas, const Shading& shading, Unit unit) {
  const int steps = shading.most > shading.least ? 4 : 0;
  double value = shading.least;
  for (int step = 0; step <= steps; ++step) {
    canvas.key(text_of(value, unit), shading.fill(value));
    value *= std::pow(shading.most / shading.least, 0.25);
  }
}

void draw_cell(Canvas& canvas, const Chart& chart, const Shading& shading, const Series& series,
               std::size_t column, const Box& box) {
  const OptionalValue value = series.values[column];
  canvas.rect(box, value ? shading.fill(*value) : std::string{colour::paper},
              tip_for(chart, series, column));
  if (box.right - box.left >= 29) {
    const bool is_mean = chart.ends_in_mean && column + 1 == chart.categories.size();
    canvas.text({(box.left + box.right) / 2, (box.top + box.bottom) / 2},
                value ? figure_of(*value, chart.unit) : "–",
                {"middle", is_mean, value ? colour::black : colour::ink});
  }
}

Markup draw_heat(const Chart& chart, Layout layout) {
  const Shading shading{chart};
  Canvas canvas{chart.title, layout};
  draw_heat_legend(canvas, shading, chart.unit);

  double left = canvas.margin;
  for (const Series& series : chart.series) {
    left = std::max(left, canvas.narrow ? 0 : canvas.margin + Canvas::width_of(series.name) + 16);
  }
  const std::size_t columns = chart.categories.size();
  const double room = canvas.width - 3 * canvas.margin - left;
  const double width = std::min(room / static_cast<double>(columns), 190.0);
  const double widest = Canvas::widest(chart.categories);
  const bool slanted = widest > width;
  const double top = canvas.top() + (slanted ? 24 + 0.9 * widest : 36);
  const double above = canvas.narrow ? 20 : 0; // for the row's name
  canvas.name({left + width * static_cast<double>(columns) / 2, canvas.top()}, chart.category_label,
              {"middle"});

  double y = top;
  for (const Series& series : chart.series) {
    canvas.name(canvas.narrow ? Point{left, y + 11} : Point{left - 8, y + cell_height / 2},
                series.name, {canvas.narrow ? "start" : "end"}, canvas.width - 2 * canvas.margin);
    y += above + cell_height;
  }
  for (std::size_t column = 0; column < columns; ++column) {
    const bool is_mean = chart.ends_in_mean && column + 1 == columns;
    const double x = left + width * static_cast<double>(column) + (is_mean ? gap_before_mean : 0);
    canvas.name(
        {x + width / 2 - (slanted ? 6 : 0), top - 11}, chart.categories[column],
        {.anchor = slanted ? "start" : "middle", .bold = is_mean, .angle = slanted ? -60.0 : 0.0});
    y = top;
    for (const Series& series : chart.series) {
      y += above;
      draw_cell(canvas, chart, shading, series, column, {x, y, x + width - 1, y + cell_height - 1});
      y += cell_height;
    }
  }
  return canvas.finish(y);
}

} // namespace

Drawing heat_table(const Chart& chart) {
  const bool fits = chart.categories.size() <= 8;
  return {draw_heat(chart, Layout::wide), fits ? draw_heat(chart, Layout::narrow) : Markup{}};
}

} // namespace laegis::report
