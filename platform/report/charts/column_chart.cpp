#include "platform/report/charts/charts.h"

namespace laegis::report {
namespace {

/// Returns where the picture ends.
double name_categories(Canvas& canvas, const Chart& chart, const Box& plot, double slot) {
  const double widest = Canvas::widest(chart.categories);
  const bool slanted = widest > slot;
  for (std::size_t i = 0; i < chart.categories.size(); ++i) {
    canvas.name({plot.left + slot * (static_cast<double>(i) + 0.5), plot.bottom + 14},
                chart.categories[i],
                {.anchor = slanted ? "end" : "middle",
                 .bold = chart.ends_in_mean && i + 1 == chart.categories.size(),
                 .angle = slanted ? -40.0 : 0.0});
  }
  const double foot = plot.bottom + (slanted ? 22 + 0.64 * widest : 36);
  canvas.name({(plot.left + plot.right) / 2, foot}, chart.category_label, {"middle"});
  return foot + 4;
}

Markup draw_columns(const Chart& chart, Layout layout) {
  Canvas canvas{chart.title, layout};
  for (const Series& series : chart.series) {
    canvas.key(series.name, series.colour);
  }
  const Box plot{canvas.margin + 54, canvas.top(), canvas.width - canvas.margin,
                 canvas.top() + 260};
  const double slot = (plot.right - plot.left) / static_cast<double>(chart.categories.size());
  const Scale y = Scale::rounded(0, 1.06 * extent_of(chart).second, {plot.bottom, plot.top}, 8);
  canvas.y_axis(y, plot, chart.value_label);

  const auto columns = static_cast<double>(chart.series.size());
  const double width = std::min(0.78 * slot / columns, 48.0);
  for (std::size_t i = 0; i < chart.categories.size(); ++i) {
    double left = plot.left + slot * (static_cast<double>(i) + 0.5) - width * columns / 2;
    for (const Series& series : chart.series) {
      if (const OptionalValue value = series.values[i]) {
        canvas.rect({left, y(*value), left + width, plot.bottom}, series.colour,
                    tip_for(chart, series, i));
        if (width >= 28) {
          canvas.text({left + width / 2, y(*value) - 9}, figure_of(*value, chart.unit), {"middle"});
        }
      }
      left += width;
    }
  }
  if (chart.unit == Unit::ratio && y.most() >= 1) {
    canvas.line({plot.left, y(1)}, {plot.right, y(1)}, colour::ink, true);
  }
  if (chart.ends_in_mean) {
    canvas.line({plot.right - slot, plot.top}, {plot.right - slot, plot.bottom}, colour::grey);
  }
  return canvas.finish(name_categories(canvas, chart, plot, slot));
}

} // namespace

Drawing column_chart(const Chart& chart) {
  const std::size_t categories = chart.categories.size();
  const bool fits = categories <= 17 && categories * chart.series.size() <= 48;
  return {draw_columns(chart, Layout::wide), fits ? draw_columns(chart, Layout::narrow) : Markup{}};
}

} // namespace laegis::report
