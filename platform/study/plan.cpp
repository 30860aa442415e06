#include "platform/study/plan.h"

#include "models/base/util/text.h"

#include <boost/math/distributions/students_t.hpp>
#include <fmt/format.h>

#include <numeric>

namespace laegis {
namespace {

double mean_of(const std::vector<double>& samples) {
  return std::accumulate(samples.begin(), samples.end(), 0.0) / static_cast<double>(samples.size());
}

std::optional<double> time_of(const Findings::Run& run) {
  if (run.result.is_null() || run.result.at("status") != "ok" || run.result.at("time_ns") == 0) {
    return std::nullopt;
  }
  return run.result["time_ns"].get<double>();
}

void summarise(Findings::Case& row, const std::vector<const Findings::Run*>& runs,
               std::optional<std::size_t> seed) {
  if (runs.empty() || !std::ranges::all_of(runs, [](auto* run) { return !!run->speedup; })) {
    return;
  }
  std::map<std::string, std::vector<double>> logarithms; // by seed
  for (const Findings::Run* run : runs) {
    logarithms[seed ? run->axis_values[*seed] : ""].push_back(std::log(*run->speedup));
    row.max = std::max(row.max, run->speedup);
  }
  std::vector<double> geomeans;
  geomeans.reserve(logarithms.size());
  for (const auto& [name, each] : logarithms) {
    geomeans.push_back(std::exp(mean_of(each)));
  }
  const Estimate geomean = estimate(geomeans);
  row.geomean = geomean.mean;
  row.interval = geomean.interval;
}

} // namespace

Findings compute_speedups(Plan plan) {
  Findings findings = std::move(plan.outline);
  std::vector<std::vector<const Findings::Run*>> rows(findings.cases.size());
  for (std::size_t i = 0; i < findings.runs.size(); ++i) {
    Findings::Run& run = findings.runs[i];
    const Plan::Link& link = plan.links.at(i);
    const auto before = link.baseline ? time_of(findings.runs.at(*link.baseline)) : std::nullopt;
    if (const auto after = time_of(run); before && after) {
      run.speedup = *before / *after;
    }
    if (link.row) {
      rows.at(*link.row).push_back(&run);
    }
  }
  for (std::size_t i = 0; i < rows.size(); ++i) {
    summarise(findings.cases[i], rows[i], seed_axis(findings));
  }
  return findings;
}

std::string label_of(const Findings::Run& run) {
  std::vector<std::string> words = run.axis_values;
  if (!run.case_name.empty()) {
    words.insert(words.begin(), run.case_name);
  }
  return join(words);
}

std::string problem_of(const Findings::Run& run) {
  if (run.result.is_null()) {
    return run.error;
  }
  if (ended_as_expected(run.result)) {
    return "";
  }
  const std::string message = run.result.at("message");
  return fmt::format("{}: {}", run.result.at("status").get<std::string>(),
                     message.empty() ? "another status was expected" : message);
}

std::optional<std::size_t> seed_axis(const Findings& findings) {
  const auto found = std::ranges::find(findings.axes, "seed");
  if (found == findings.axes.end()) {
    return std::nullopt;
  }
  return found - findings.axes.begin();
}

Estimate estimate(const std::vector<double>& samples) {
  const double mean = mean_of(samples);
  if (samples.size() < 2) {
    return {mean, std::nullopt};
  }
  // Rounding in the mean would give equal samples a spread.
  if (std::ranges::min(samples) == std::ranges::max(samples)) {
    return {samples.front(), 0};
  }
  const auto count = static_cast<double>(samples.size());
  double squares = 0;
  for (const double sample : samples) {
    squares += (sample - mean) * (sample - mean);
  }
  const double standard_error = std::sqrt(squares / (count - 1) / count);
  return {mean, standard_error * quantile(boost::math::students_t{count - 1}, 0.975)};
}

} // namespace laegis
