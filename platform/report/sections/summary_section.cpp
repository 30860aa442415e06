#include "platform/report/charts/charts.h"
#include "platform/report/findings/warnings.h"
#include "platform/report/sections/quantity.h"
#include "platform/report/sections/sections.h"

#include <algorithm>

namespace laegis::report {
namespace {

Markup tile(std::string_view label, std::string_view value) {
  return tag("div", tag("dt", label) + tag("dd", value));
}

Markup tiles_of_run(const Sample& run) {
  Markup tiles = tile("Status", run.status);
  if (const OptionalValue time = time_of(run)) {
    tiles += tile("Simulated time", text_of(time, Unit::milliseconds));
  }
  for (const auto& [label, counter] : {std::pair{"Fault batches", "driver.batches"},
                                       {"Pages to the GPU", "driver.pages_h2d"},
                                       {"Pages to the host", "driver.pages_d2h"},
                                       {"Evictions", "driver.evictions"}}) {
    if (const OptionalValue count = run.number(counter)) {
      tiles += tile(label, text_of(count, Unit::count));
    }
  }
  return tiles;
}

Markup tiles_of_study(const Samples& samples) {
  const auto runs = static_cast<double>(samples.all.size());
  const auto ok = static_cast<double>(std::ranges::count_if(samples.all, &Sample::ok));
  Markup tiles = tile("Runs", text_of(runs, Unit::count)) +
                 tile("Failed or missing", text_of(runs - ok, Unit::count));
  for (const std::size_t dimension : dimensions_except(samples)) {
    const std::string& name = samples.dimensions[dimension];
    const std::size_t values = split(samples, everything(samples), {dimension}).size();
    tiles += tile(name == case_dimension  ? "Cases"
                  : name == workload_axis ? "Workloads"
                                          : "Values of " + name,
                  std::to_string(values));
  }
  return samples.baseline.empty() ? tiles : tiles + tile("Speedups are over", samples.baseline);
}

std::string difference(OptionalValue ours, OptionalValue reference) {
  if (!if_plottable(ours) || !(if_plottable(reference) > 0)) {
    return text_of({}, Unit::percent);
  }
  const double percent = 100 * (*ours / *reference - 1);
  const char* sign = percent >= 0.05 ? "+" : percent <= -0.05 ? "−" : "";
  return sign + text_of(std::abs(percent), Unit::percent);
}

std::string ratio(OptionalValue value) { return text_of(if_plottable(value), Unit::ratio); }

OptionalValue mean_in(const std::optional<Estimate>& found) {
  return found ? if_plottable(found->mean) : std::nullopt;
}

OptionalValue interval_in(const std::optional<Estimate>& found) {
  return found ? if_plottable(found->interval) : std::nullopt;
}

Markup chart_of(const std::vector<SummaryRow>& rows, const Samples& samples) {
  Chart chart{qualified(find_workloads(samples) ? "Geometric-mean speedup" : "Speedup", samples),
              samples.baseline.empty() ? "speedup (×)"
                                       : "speedup over " + samples.baseline + " (×)",
              Unit::ratio};
  const bool has_reference = std::ranges::any_of(
      rows, [](const SummaryRow& row) { return row.of_case->reference_geomean.has_value(); });
  chart.series.push_back({has_reference ? "ours" : chart.value_label, colour::blue});
  std::vector<BarMarks> marks;
  for (const SummaryRow& row : rows) {
    // A reference is for all the workloads.
    const OptionalValue reference =
        samples.left_out.any() ? std::nullopt : if_plottable(row.of_case->reference_geomean);
    const OptionalValue ours = mean_in(row.like_for_like);
    chart.categories.push_back(row.label);
    chart.series.front().values.push_back(ours);
    marks.push_back({interval_in(row.like_for_like), reference,
                     (reference && ours ? " against " + ratio(reference) + " (" +
                                              difference(ours, reference) + ")"
                                        : "") +
                         (row.of_case->fitted ? ", fitted" : ""),
                     row.of_case->fitted});
  }
  return figure(bar_chart(chart, marks));
}

Markup table_of(const std::vector<SummaryRow>& rows, const Samples& samples) {
  const bool any_fitted =
      std::ranges::any_of(rows, [](const SummaryRow& row) { return row.of_case->fitted; });
  const std::string dash = ratio({});
  std::vector<Cells> cells{{"Case", "Geomean", "95% interval", qualified("Geomean", samples),
                            "Reference", "Difference", "Ours is", "Maximum", "Reference maximum",
                            "Difference"}};
  for (const SummaryRow& row : rows) {
    const Findings::Case& of_case = *row.of_case;
    const OptionalValue interval = interval_in(row.geomean);
    const std::string basis = of_case.fitted ? "fitted" : "predicted";
    cells.push_back(
        {row.label, ratio(mean_in(row.geomean)),
         interval ? "± " + figure_of(*interval, Unit::ratio) : dash,
         samples.left_out.any() ? ratio(mean_in(row.like_for_like)) : dash,
         ratio(of_case.reference_geomean),
         difference(mean_in(row.geomean), of_case.reference_geomean),
         any_fitted && (of_case.reference_geomean || of_case.reference_max) ? basis : dash,
         ratio(row.max), ratio(of_case.reference_max), difference(row.max, of_case.reference_max)});
  }
  return table(cells);
}

} // namespace

Section summary(const Findings& findings, const Samples& samples) {
  Markup body = tag("dl", samples.all.size() == 1 ? tiles_of_run(samples.all.front())
                                                  : tiles_of_study(samples));
  for (const std::string& warning : warnings_of(findings)) {
    body += notice("Warning: " + warning);
  }
  if (samples.left_out.any()) {
    body += notice("Some runs have failed or are missing. So that rows compare like with like, the "
                   "charts' means are " +
                   samples.left_out.in_words() + " in every row.");
  }
  std::vector<SummaryRow> rows = summary_rows(findings);
  // A row of one run has no mean, and a later section shows it as it is.
  const bool has_means = rows.size() > 1 && samples.all.size() > rows.size();
  if (std::ranges::any_of(rows, [&](const SummaryRow& row) {
        return row.of_case->reference_geomean || row.of_case->reference_max ||
               (row.like_for_like && has_means);
      })) {
    body += truncation_notice(most_rows, rows.size(), "rows");
    rows.resize(std::min(rows.size(), most_rows));
    body += chart_of(rows, samples) + table_of(rows, samples);
  }
  return {"Summary", body};
}

} // namespace laegis::report
