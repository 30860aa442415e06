#include "platform/report/charts/charts.h"
#include "platform/report/sections.h"

#include <algorithm>

namespace laegis::report {
namespace {

constexpr std::size_t most_columns = 24;
constexpr std::size_t most_series = 8;

OptionalValue speedup_of(const Sample& sample) { return sample.speedup; }

/// What the section shows of each run.
struct Quantity {
  std::string name;
  std::string axis_label;
  Unit unit;
  Measure measure;
};

Quantity quantity_for(const Samples& samples) {
  if (samples.baseline.empty() && !samples.rate.empty()) {
    return {samples.rate, samples.rate, Unit::number,
            [&samples](const Sample& run) { return run.number(samples.rate); }};
  }
  if (samples.baseline.empty()) {
    return {"Simulated time", "simulated time (ms)", Unit::milliseconds, time_of};
  }
  return {"Speedup over " + samples.baseline, "speedup (×)", Unit::ratio, speedup_of};
}

Markup bar_for_each(const Samples& samples, const Quantity& quantity) {
  std::vector<Group> rows = split(samples, everything(samples), dimensions_except(samples));
  const std::size_t total = truncate(rows, most_rows);
  Chart chart{quantity.name, quantity.axis_label, quantity.unit, labels_of(rows)};
  Series& bars = chart.series.emplace_back(Series{quantity.axis_label, colour::blue});
  std::vector<Cells> cells{{"Run", "Simulated time", "Speedup"}};
  for (const Group& row : rows) {
    bars.values.push_back(row.mean(quantity.measure));
    cells.push_back({row.label, text_of(row.mean(time_of), Unit::milliseconds),
                     text_of(row.mean(speedup_of), Unit::ratio)});
  }
  if (find_workloads(samples)) {
    chart.categories.emplace_back("geomean");
    bars.values.push_back(everything(samples).geomean(quantity.measure));
  }
  return truncation_notice(rows.size(), total, "rows") + figure(bar_chart(chart)) + table(cells);
}

bool is_numeric(const std::vector<std::string>& values) {
  return std::ranges::all_of(values, [](const std::string& value) {
    return !value.empty() && value.front() >= '0' && value.front() <= '9';
  });
}

Markup columns_of_each_series(const Chart& chart) {
  std::vector<View> views;
  Chart single = chart;
  for (const Series& series : chart.series) {
    single.title = chart.title + ": " + series.name;
    single.series = {{series.name, colour::blue, series.values}};
    views.push_back({series.name, figure(column_chart(single))});
  }
  const auto largest = std::ranges::max_element(
      chart.series, {}, [](const Series& series) { return series.values.back(); });
  return view_selector("Row", views, static_cast<std::size_t>(largest - chart.series.begin()));
}

Markup columns_or_lines(Chart chart, bool numeric) {
  if (chart.series.size() > most_series) {
    return columns_of_each_series(chart);
  }
  if (!numeric) {
    return figure(column_chart(chart));
  }
  chart.ends_in_mean = false;
  chart.categories.pop_back();
  for (Series& series : chart.series) {
    series.values.pop_back();
  }
  return figure(line_chart(chart));
}

/// One dimension goes across, and every combination of the others down.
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
      series.values.push_back(row.mean([&](const Sample& run) {
        return run.place[across] == value ? quantity.measure(run) : std::nullopt;
      }));
    }
    series.values.push_back(row.geomean(quantity.measure));
    chart.series.push_back(std::move(series));
  }
  const bool numeric = !workloads && is_numeric(chart.categories);
  chart.categories.emplace_back("geomean");
  chart.ends_in_mean = true;
  return truncation_notice(rows.size(), all_rows, "rows") +
         truncation_notice(columns.size(), all_columns, "columns") + figure(heat_table(chart)) +
         columns_or_lines(chart, numeric);
}

} // namespace

Section speedups(const Samples& samples) {
  const Quantity quantity = quantity_for(samples);
  const char* without_baseline = samples.rate.empty() ? "Times" : "Rates";
  Section section{samples.baseline.empty() ? without_baseline : "Speedups", {}};
  if (samples.all.size() < 2 || !everything(samples).mean(quantity.measure)) {
    return section;
  }
  if (!samples.all.front().seed.empty()) {
    section.body += paragraph("Each value is the mean over the seeds.");
  }
  section.body +=
      samples.dimensions.size() < 2 ? bar_for_each(samples, quantity) : grid(samples, quantity);
  return section;
}

} // namespace laegis::report
