#include "platform/report/charts/charts.h"

#include <fmt/format.h>

namespace laegis::report {
namespace {

constexpr double plot_height = 260;

double largest_value(const Chart& chart) {
  double largest = 0;
  for (const Series& series : chart.series) {
    for (const OptionalValue value : series.values) {
      largest = std::max(largest, value.value_or(0));
    }
  }
  return largest;
}

/// What columns and lines share: values up the side, and a slot for each category along the foot.
class Frame {
public:
  explicit Frame(const Chart& chart)
      : canvas(chart.title), plot(below_legend(chart)),
        slot((plot.right - plot.left) / static_cast<double>(chart.categories.size())),
        y(1.06 * largest_value(chart), plot.bottom, plot.top), chart_(chart) {
    canvas.y_axis(y, plot, chart.value_label);
  }

  double centre(std::size_t category) const {
    return plot.left + slot * (static_cast<double>(category) + 0.5);
  }

  Markup finish() {
    if (chart_.unit == Unit::ratio && y.limit() >= 1) {
      canvas.line({plot.left, y(1)}, {plot.right, y(1)}, colour::ink, true);
    }
    if (chart_.ends_in_mean) {
      canvas.line({plot.right - slot, plot.top}, {plot.right - slot, plot.bottom}, colour::grey);
    }
    const double widest = Canvas::widest(chart_.categories);
    const bool slanted = widest > slot;
    for (std::size_t i = 0; i < chart_.categories.size(); ++i) {
      canvas.name({centre(i), plot.bottom + 14}, chart_.categories[i],
                  {.anchor = slanted ? "end" : "middle",
                   .bold = chart_.ends_in_mean && i + 1 == chart_.categories.size(),
                   .angle = slanted ? -40.0 : 0.0});
    }
    const double foot = plot.bottom + (slanted ? 22 + 0.64 * widest : 36);
    canvas.name({(plot.left + plot.right) / 2, foot}, chart_.category_label, {"middle"});
    return canvas.finish(foot + 4);
  }

  Canvas canvas;
  const Box plot;
  const double slot;
  const Scale y;

private:
  Box below_legend(const Chart& chart) {
    for (const Series& series : chart.series) {
      canvas.key(series.name, series.colour);
    }
    return {80, canvas.top(), Canvas::width - Canvas::margin, canvas.top() + plot_height};
  }

  const Chart& chart_;
};

} // namespace

Markup column_chart(const Chart& chart) {
  Frame frame{chart};
  const auto columns = static_cast<double>(chart.series.size());
  const double width = std::min(0.78 * frame.slot / columns, 48.0);
  for (std::size_t i = 0; i < chart.categories.size(); ++i) {
    double left = frame.centre(i) - width * columns / 2;
    for (const Series& series : chart.series) {
      if (const OptionalValue value = series.values[i]) {
        frame.canvas.rect({left, frame.y(*value), left + width, frame.plot.bottom}, series.colour,
                          tip_for(chart, series, i));
        if (width >= 28) {
          frame.canvas.text({left + width / 2, frame.y(*value) - 9}, figure_of(*value, chart.unit),
                            {"middle"});
        }
      }
      left += width;
    }
  }
  return frame.finish();
}

Markup line_chart(const Chart& chart) {
  Frame frame{chart};
  for (const Series& series : chart.series) {
    std::string path;
    Markup dots;
    for (std::size_t i = 0; i < chart.categories.size(); ++i) {
      if (const OptionalValue value = series.values[i]) {
        const Point at{frame.centre(i), frame.y(*value)};
        path +=
            fmt::format("{}{:.1f} {:.1f}", i > 0 && series.values[i - 1] ? 'L' : 'M', at.x, at.y);
        dots += tag("circle", {{"cx", at.x}, {"cy", at.y}, {"r", 4}, {"fill", series.colour}},
                    tag("title", tip_for(chart, series, i)));
      }
    }
    frame.canvas.add(
        tag("path",
            {{"d", path}, {"fill", "none"}, {"stroke", series.colour}, {"stroke-width", 2}}) +
        dots);
  }
  return frame.finish();
}

} // namespace laegis::report
