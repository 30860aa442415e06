#include "models/base/config/value.h"
#include "models/base/util/errors.h"
#include "platform/report/charts/charts.h"
#include "platform/report/sections/quantity.h"
#include "platform/report/sections/sections.h"
#include "platform/report/sections/workload_menu.h"

#include <algorithm>

namespace laegis::report {
namespace {

constexpr std::size_t most_lines = 20;
constexpr std::size_t most_panels = 6;
constexpr std::size_t most_points = 200;

/// A dimension whose values are numbers, or stand for them.
struct NumericAxis {
  struct Step {
    double position;
    std::string label;
    std::string value; // of the dimension
  };

  std::size_t dimension;
  std::string key;
  std::vector<Step> steps; // ascending
};

/// Fills in the positions, if all the labels are different quantities of one kind.
bool place_steps(std::vector<NumericAxis::Step>& steps) {
  for (const Kind kind :
       {Kind::count, Kind::size_or_share, Kind::time, Kind::rate, Kind::frequency, Kind::cycles}) {
    try {
      std::set<bool> shares;
      for (NumericAxis::Step& step : steps) {
        const Value value = parse_value(kind, step.label);
        step.position = static_cast<double>(value.number);
        shares.insert(value.is_share);
      }
      std::ranges::sort(steps, {}, &NumericAxis::Step::position);
      return shares.size() == 1 &&
             std::ranges::adjacent_find(steps, {}, &NumericAxis::Step::position) == steps.end();
    } catch (const InputError&) {
      continue;
    }
  }
  return false;
}

const Json& config_of(const Group& group) {
  return member(group.runs.front()->source->result, "config");
}

/// Puts first in each group a run that has a result, and that has one in every other group too.
std::vector<Group> counterparts(std::vector<Group> groups) {
  for (std::size_t i = 0; i < groups.front().runs.size(); ++i) {
    if (std::ranges::all_of(groups, [&](const Group& group) {
          return i < group.runs.size() && group.runs[i]->source->result.contains("config");
        })) {
      for (Group& group : groups) {
        std::swap(group.runs.front(), group.runs[i]);
      }
      break;
    }
  }
  return groups;
}

/// Empty unless there is exactly one.
std::string only_key_that_differs(const std::vector<Group>& groups) {
  std::set<std::string> keys;
  for (const Group& group : groups) {
    for (const Json& change : Json::diff(config_of(groups.front()), config_of(group))) {
      keys.insert(text_in(member(change, "path")));
    }
  }
  return keys.size() == 1 && !keys.begin()->empty() ? keys.begin()->substr(1) : "";
}

std::vector<NumericAxis> numeric_axes(const Samples& samples) {
  std::vector<NumericAxis> axes;
  for (const std::size_t dimension : dimensions_except(samples, find_workloads(samples))) {
    const std::vector<Group> groups =
        counterparts(split(samples, everything(samples), {dimension}));
    const bool is_case = samples.dimensions[dimension] == case_dimension;
    NumericAxis axis{
        dimension, is_case ? only_key_that_differs(groups) : samples.dimensions[dimension], {}};
    for (const Group& group : groups) {
      const std::string& value = group.runs.front()->place[dimension];
      axis.steps.push_back(
          {0, is_case ? text_in(member(config_of(group), axis.key)) : value, value});
    }
    if (groups.size() > (is_case ? 2 : 1) && groups.size() <= most_points &&
        place_steps(axis.steps)) {
      axes.push_back(std::move(axis));
    }
  }
  return axes;
}

Markup lines_along(const Samples& samples, const NumericAxis& axis, const Quantity& quantity,
                   const std::string& caption, const std::vector<Group>& lines) {
  Chart chart{quantity.name + " by " + axis.key + caption, quantity.axis_label, quantity.unit};
  chart.category_label = axis.key;
  std::vector<double> positions;
  for (const NumericAxis::Step& step : axis.steps) {
    chart.categories.push_back(step.label);
    positions.push_back(step.position);
  }
  for (const Group& line : lines) {
    std::map<std::string, OptionalValue> means;
    for (const Group& point : split(samples, line, {axis.dimension})) {
      means[point.runs.front()->place[axis.dimension]] = point.geomean(quantity.measure);
    }
    Series series{line.label, colour::cycle[chart.series.size() % colour::cycle.size()]};
    for (const NumericAxis::Step& step : axis.steps) {
      series.values.push_back(means[step.value]);
    }
    chart.series.push_back(std::move(series));
  }
  return extent_of(chart).second > 0 ? figure(line_chart(chart, positions)) : Markup{};
}

/// Schemes and cases are lines. So are the other dimensions' values while there are few, and
/// otherwise each has charts of its own.
Markup trend_along(const Samples& samples, const NumericAxis& axis, const Group& whole) {
  constexpr std::size_t comfortable_lines = 8;
  Dimensions of_lines = dimensions_except(samples, find_workloads(samples));
  std::erase(of_lines, axis.dimension);
  Dimensions of_panels;
  if (split(samples, whole, of_lines).size() > comfortable_lines) {
    const auto others = std::ranges::stable_partition(of_lines, [&](std::size_t each) {
      return samples.dimensions[each] == case_dimension || samples.dimensions[each] == "scheme";
    });
    const auto first = others.begin() + (others.begin() == of_lines.begin() ? 1 : 0);
    of_panels.assign(first, others.end());
    of_lines.erase(first, others.end());
  }
  std::vector<Group> panels = split(samples, whole, of_panels);
  const std::size_t all_panels = truncate(panels, most_panels);
  Markup charts;
  for (const Group& panel : panels) {
    std::vector<Group> lines = split(samples, panel, of_lines);
    const std::size_t all_lines = truncate(lines, most_lines);
    if (of_lines.empty()) {
      lines.front().label = text_in(member(config_of(panel), "scheme"));
    }
    const std::string caption = (of_panels.empty() ? "" : ", " + panel.label) + whole.label;
    charts += truncation_notice(lines.size(), all_lines, "lines");
    if (!samples.baseline.empty()) {
      charts += lines_along(samples, axis, main_quantity(samples), caption, lines);
    }
    // A speedup may fall while the time does too, if the baseline moves along the axis.
    charts += lines_along(samples, axis, absolute_quantity(samples), caption, lines);
  }
  return truncation_notice(panels.size(), all_panels, "sets of lines") + charts;
}

} // namespace

Section trends(const Samples& samples) {
  const std::vector<NumericAxis> axes = numeric_axes(samples);
  const auto draw = [&](Group whole, const std::string& caption) {
    whole.label = caption;
    Markup charts;
    for (const NumericAxis& axis : axes) {
      charts += trend_along(samples, axis, whole);
    }
    return charts;
  };
  const Markup all =
      draw(everything(samples),
           find_workloads(samples) ? qualified(": geomean of the workloads", samples) : "");
  return {"Trends", WorkloadMenu{samples}.views(
                        all, [&](const Group& one) { return draw(one, ": " + one.label); })};
}

} // namespace laegis::report
