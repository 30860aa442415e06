#include "platform/report/charts/charts.h"
#include "platform/report/sections/quantity.h"
#include "platform/report/sections/sections.h"
#include "platform/report/sections/workload_menu.h"

#include <algorithm>

namespace laegis::report {
namespace {

constexpr std::size_t most_columns = 24;
constexpr std::size_t most_series = 8;

/// `whole` is of one workload, unless nothing else varies.
Markup bar_for_each(const Samples& samples, const Quantity& quantity, const Group& whole) {
  const bool of_workloads = find_workloads(samples) && samples.dimensions.size() == 1;
  std::vector<Group> rows =
      of_workloads ? split(samples, whole, {0}) : split_into_rows(samples, whole);
  const std::size_t total = truncate(rows, most_rows);
  Chart chart{quantity.name + (whole.label.empty() ? "" : ": " + whole.label), quantity.axis_label,
              quantity.unit, labels_of(rows)};
  Series& bars = chart.series.emplace_back(Series{quantity.axis_label, colour::blue});
  std::vector<Cells> cells{{"Run", "Simulated time", "Speedup"}};
  for (const Group& row : rows) {
    bars.values.push_back(row.mean(quantity.measure));
    cells.push_back({row.label, text_of(row.mean(time_of), Unit::milliseconds),
                     text_of(row.mean(&Sample::speedup), Unit::ratio)});
  }
  if (of_workloads) {
    chart.categories.push_back(qualified("geomean", samples));
    bars.values.push_back(whole.geomean(quantity.measure));
  }
  return truncation_notice(rows.size(), total, "rows") + figure(bar_chart(chart)) + table(cells);
}

/// The workloads, or else the last dimension, go across, and every combination of the others down.
Markup grid(const Samples& samples, const Quantity& quantity) {
  const std::optional<std::size_t> workloads = find_workloads(samples);
  const std::size_t across = workloads.value_or(samples.dimensions.size() - 1);
  const Group all = everything(samples);
  std::vector<Group> rows = split(samples, all, dimensions_except(samples, across));
  std::vector<Group> columns = split(samples, all, {across});
  const std::size_t all_rows = truncate(rows, most_rows);
  const std::size_t all_columns = truncate(columns, most_columns);

  const std::string label = workloads ? "workload" : samples.dimensions[across];
  Chart chart{quantity.name + (quantity.unit == Unit::milliseconds ? " (ms)" : "") + ", by " +
                  label,
              quantity.axis_label, quantity.unit};
  chart.category_label = label;
  for (const Group& column : columns) {
    chart.categories.push_back(column.runs.front()->place[across]);
  }
  for (const Group& row : rows) {
    Series series{row.label, colour::cycle[chart.series.size() % colour::cycle.size()]};
    for (const std::string& value : chart.categories) {
      Group cell = row;
      std::erase_if(cell.runs, [&](const Sample* run) { return run->place[across] != value; });
      series.values.push_back(cell.mean(quantity.measure));
    }
    if (workloads) {
      series.values.push_back(row.geomean(quantity.measure));
    }
    chart.series.push_back(std::move(series));
  }
  if (workloads) {
    chart.title += samples.left_out.any() ? "; the geomean is " + samples.left_out.in_words() : "";
    chart.categories.emplace_back("geomean");
    chart.ends_in_mean = true;
  }
  return truncation_notice(rows.size(), all_rows, "rows") +
         truncation_notice(columns.size(), all_columns, "columns") + figure(heat_table(chart)) +
         (workloads && rows.size() <= most_series ? figure(column_chart(chart)) : Markup{});
}

} // namespace

Section speedups(const Samples& samples) {
  const Quantity quantity = main_quantity(samples);
  const char* without_baseline = samples.rate.empty() ? "Times" : "Rates";
  Section section{samples.baseline.empty() ? without_baseline : "Speedups", {}};
  if (samples.all.size() < 2 || std::ranges::none_of(samples.all, [&](const Sample& run) {
        return run.ok() && quantity.measure(run);
      })) {
    return section;
  }
  if (!samples.all.front().seed.empty()) {
    section.body += paragraph("Each value is the mean over the seeds.");
  }
  const auto bars = [&](const Group& whole) { return bar_for_each(samples, quantity, whole); };
  section.body += WorkloadMenu{samples}.views(
      samples.dimensions.size() < 2 ? bars(everything(samples)) : grid(samples, quantity), bars);
  return section;
}

} // namespace laegis::report
