#include "platform/report/charts/charts.h"

#include <fmt/format.h>

#include <algorithm>

namespace laegis::report {
namespace {

constexpr double half_bar = 8;

void draw_reference(Canvas& canvas, Point at, const Markup& tip = {}) {
  canvas.add(tag("path",
                 {{"d", fmt::format("M{:.1f} {:.1f}l6 6l-6 6l-6 -6z", at.x, at.y - 6)},
                  {"fill", colour::orange},
                  {"stroke", colour::ink}},
                 tip));
}

void draw_interval(Canvas& canvas, double from, double to, double y) {
  canvas.line({from, y}, {to, y}, colour::ink);
  for (const double x : {from, to}) {
    canvas.line({x, y - 4}, {x, y + 4}, colour::ink);
  }
}

bool any_has(const std::vector<BarMarks>& marks, OptionalValue BarMarks::* mark) {
  return std::ranges::any_of(marks, [&](const BarMarks& each) { return (each.*mark).has_value(); });
}

void draw_legend(Canvas& canvas, const Chart& chart, const std::vector<BarMarks>& marks) {
  if (chart.series.size() > 1 || chart.series.front().name != chart.value_label) {
    for (const Series& series : chart.series) {
      canvas.key(series.name, series.colour);
    }
  }
  if (std::ranges::any_of(marks, &BarMarks::fitted)) {
    canvas.key("fitted to the reference, so no prediction", colour::grey);
  }
  if (any_has(marks, &BarMarks::reference)) {
    draw_reference(canvas, canvas.key("reference"));
  }
  if (any_has(marks, &BarMarks::interval)) {
    const auto [x, y] = canvas.key("95% interval");
    draw_interval(canvas, x - 6, x + 6, y);
  }
}

void draw_bar(Canvas& canvas, const Chart& chart, std::size_t row, const BarMarks& marks,
              const Scale& x, double y) {
  double end = 0;
  for (const Series& series : chart.series) {
    if (const double value = series.values[row].value_or(0); value > 0) {
      canvas.rect({x(end), y - half_bar, x(end + value), y + half_bar},
                  marks.fitted ? colour::grey : series.colour, tip_for(chart, series, row));
      if (chart.unit == Unit::percent && x(value) - x(0) > 44) {
        canvas.text({x(end + value / 2), y}, text_of(value, chart.unit),
                    {.anchor = "middle",
                     .colour = series.colour == colour::blue ? colour::white : colour::black});
      }
      end += value;
    }
  }
  if (marks.interval) {
    draw_interval(canvas, x(std::max(end - *marks.interval, 0.0)), x(end + *marks.interval), y);
  }
  if (marks.reference) {
    draw_reference(canvas, {x(*marks.reference), y},
                   tag("title", fmt::format("{}, reference: {}", chart.categories[row],
                                            text_of(marks.reference, chart.unit))));
  }
}

Markup draw_bars(const Chart& chart, const std::vector<BarMarks>& marks, Layout layout) {
  const std::size_t rows = chart.categories.size();
  std::vector<double> reaches;
  std::vector<std::string> captions;
  for (std::size_t row = 0; row < rows; ++row) {
    const OptionalValue total = total_at(chart.series, row);
    reaches.push_back(std::max(total.value_or(0) + marks[row].interval.value_or(0),
                               marks[row].reference.value_or(0)));
    const bool evident = chart.unit == Unit::percent && total;
    captions.push_back(evident ? "" : text_of(total, chart.unit) + marks[row].note);
  }

  Canvas canvas{chart.title, layout};
  draw_legend(canvas, chart, marks);
  const RowFrame frame{canvas, chart.categories, captions};
  const Box& plot = frame.plot();
  const Scale x =
      Scale::rounded(0, std::ranges::max(reaches), {plot.left, plot.right}, canvas.narrow ? 5 : 10);
  canvas.x_axis(x, plot, chart.value_label);
  // Beside a reference's mark, a caption would read as the reference's value.
  const bool captions_apart = any_has(marks, &BarMarks::reference);
  for (std::size_t row = 0; row < rows; ++row) {
    const double y = frame.middle_of(row);
    draw_bar(canvas, chart, row, marks[row], x, y);
    frame.label(row, captions_apart ? plot.right : x(reaches[row]));
    if (chart.unit == Unit::ratio && x.most() >= 1) {
      canvas.line({x(1), y - 10}, {x(1), y + 10}, colour::ink, true);
    }
  }
  return canvas.finish(plot.bottom + 38);
}

} // namespace

Drawing bar_chart(const Chart& chart, std::vector<BarMarks> marks) {
  marks.resize(chart.categories.size());
  return in_both_layouts([&](Layout layout) { return draw_bars(chart, marks, layout); });
}

} // namespace laegis::report
