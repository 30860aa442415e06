#include "platform/report/charts/charts.h"

#include <fmt/format.h>

#include <cmath>

namespace laegis::report {
namespace {

constexpr double lane_height = 50;

/// Where each bin ends, and how much of the whole it is.
struct Bin {
  double right;
  double share;
};

/// The outline of `heights`, in whole pixels and without repeats, since a page has many.
std::string steps(const std::vector<double>& heights, const std::vector<Bin>& bins, double left,
                  const Scale& y) {
  std::string path = fmt::format("M{:.0f} {:.0f}", left, y(0));
  for (std::size_t i = 0; i < bins.size(); ++i) {
    const long level = std::lround(y(heights[i]));
    if (i + 1 == bins.size() || std::lround(y(heights[i + 1])) != level) {
      path += fmt::format("V{}H{:.0f}", level, bins[i].right);
    }
  }
  return path + fmt::format("V{:.0f}z", y(0));
}

std::string tip_for(const Lane& lane, const Series& series, const std::vector<Bin>& bins) {
  double mean = 0;
  double peak = 0;
  for (std::size_t i = 0; i < bins.size(); ++i) {
    mean += series.values[i].value_or(0) * bins[i].share;
    peak = std::max(peak, series.values[i].value_or(0));
  }
  return fmt::format("{}: mean {}, peak {}", series.name, text_of(mean, lane.unit),
                     text_of(peak, lane.unit));
}

void draw_lane(Canvas& canvas, const Lane& lane, const std::vector<Bin>& bins, const Box& box) {
  double peak = lane.unit == Unit::percent ? 100 : 1;
  std::vector<double> heights;
  for (std::size_t i = 0; i < bins.size(); ++i) {
    peak = std::max(peak, heights.emplace_back(total_at(lane.series, i).value_or(0)));
  }
  // Two shares that were each rounded up may pass 100 by one.
  const Scale y = Scale::rounded(0, lane.unit == Unit::percent && peak == 101 ? 100 : peak,
                                 {box.bottom, box.top}, 4);
  const double middle = (box.top + box.bottom) / 2;
  if (canvas.narrow) {
    canvas.text({box.left + 3, box.top - 10}, lane.name, {.bold = true});
    canvas.text({box.right, box.top - 10}, lane.measure, {"end"});
  } else {
    canvas.text({canvas.margin, middle - 8}, lane.name, {.bold = true});
    canvas.text({canvas.margin, middle + 8}, lane.measure);
  }
  for (const double tick : {0.0, y.most()}) {
    canvas.line({box.left - 4, y(tick)}, {box.right, y(tick)},
                tick == 0 ? colour::grey : colour::faint);
    canvas.text({box.left - 8, y(tick)}, Scale::label(tick), {"end"});
  }
  // The top of the stack is drawn first, and each lower series over it.
  for (auto series = lane.series.rbegin(); series != lane.series.rend(); ++series) {
    canvas.add(tag("path", {{"d", steps(heights, bins, box.left, y)}, {"fill", series->colour}},
                   tag("title", tip_for(lane, *series, bins))));
    for (std::size_t i = 0; i < bins.size(); ++i) {
      heights[i] -= series->values[i].value_or(0);
    }
  }
}

Markup draw_lanes(const std::string& title, const std::vector<Lane>& lanes, double bin_ms,
                  double end_ms, Layout layout) {
  Canvas canvas{title, layout};
  const double lane_pitch = lane_height + (canvas.narrow ? 28 : 18);
  for (const Lane& lane : lanes) {
    for (const Series& series : lane.series) {
      canvas.key(series.name, series.colour);
    }
  }
  const double first_top = canvas.top() + (canvas.narrow ? 14 : 0);
  const Box plot{canvas.narrow ? 52.0 : 190.0, first_top, canvas.width - 2 * canvas.margin,
                 first_top + lane_pitch * static_cast<double>(lanes.size() - 1) + lane_height};
  const Scale x = Scale::exact(0, end_ms, {plot.left, plot.right}, canvas.narrow ? 5 : 10);
  canvas.x_axis(x, plot, "time from the start of the measured region (ms)");

  std::vector<Bin> bins;
  for (double from = 0; bins.size() < lanes.front().series.front().values.size();) {
    const double to = std::min(from + bin_ms, end_ms);
    bins.push_back({x(to), (to - from) / end_ms});
    from = to;
  }
  double top = plot.top;
  for (const Lane& lane : lanes) {
    draw_lane(canvas, lane, bins, {plot.left, top, plot.right, top + lane_height});
    top += lane_pitch;
  }
  return canvas.finish(plot.bottom + 38);
}

} // namespace

Drawing lane_chart(const std::string& title, const std::vector<Lane>& lanes, double bin_ms,
                   double end_ms) {
  return in_both_layouts(
      [&](Layout layout) { return draw_lanes(title, lanes, bin_ms, end_ms, layout); });
}

} // namespace laegis::report
