#include "platform/report/charts/charts.h"
#include "platform/report/findings.h"
#include "platform/report/sections.h"

#include <algorithm>
#include <span>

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
    tiles += tile(name == case_dimension       ? "Cases"
                  : name == workload_dimension ? "Workloads"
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

Markup cases_beside_reference(const Findings& findings, const Samples& samples) {
  const std::size_t shown = std::min(findings.cases.size(), most_rows);
  Chart chart{"Geometric-mean speedup of each case",
              samples.baseline.empty() ? "speedup (×)"
                                       : "speedup over " + samples.baseline + " (×)",
              Unit::ratio};
  chart.series.push_back({"ours", colour::blue});
  std::vector<BarMarks> marks;
  std::vector<Cells> rows{{"Case", "Geomean", "95% interval", "Reference", "Difference", "Maximum",
                           "Reference maximum", "Difference"}};
  for (const Findings::Case& each : std::span{findings.cases}.first(shown)) {
    const std::string name = each.name.empty() ? "all runs" : each.name;
    const OptionalValue interval = if_plottable(each.interval);
    const OptionalValue reference = if_plottable(each.reference_geomean);
    const std::string off = difference(each.geomean, reference);
    chart.categories.push_back(name);
    chart.series.front().values.push_back(if_plottable(each.geomean));
    marks.push_back(
        {interval, reference,
         reference && each.geomean ? " against " + ratio(reference) + " (" + off + ")" : ""});
    rows.push_back({name, ratio(each.geomean),
                    interval ? "± " + figure_of(*interval, Unit::ratio) : ratio({}),
                    ratio(reference), off, ratio(each.max), ratio(each.reference_max),
                    difference(each.max, each.reference_max)});
  }
  return truncation_notice(shown, findings.cases.size(), "cases") +
         figure(bar_chart(chart, marks)) + table(rows);
}

} // namespace

Section summary(const Findings& findings, const Samples& samples) {
  Markup body = tag("dl", samples.all.size() == 1 ? tiles_of_run(samples.all.front())
                                                  : tiles_of_study(samples));
  for (const std::string& warning : findings.warnings()) {
    body += tag("p", tag("strong", "Warning: ") + tag("span", warning));
  }
  // A case of one run has no mean, and the next section shows it as it is.
  const bool has_means = findings.cases.size() > 1 && samples.all.size() > findings.cases.size();
  if (std::ranges::any_of(findings.cases, [&](const Findings::Case& each) {
        return each.reference_geomean || each.reference_max || each.interval ||
               (each.geomean && has_means);
      })) {
    body += cases_beside_reference(findings, samples);
  }
  return {"Summary", body};
}

} // namespace laegis::report
