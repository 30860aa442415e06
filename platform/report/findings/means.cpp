#include "platform/report/findings/means.h"

#include "models/base/util/text.h"

#include <boost/math/distributions/students_t.hpp>
#include <fmt/format.h>

#include <numeric>

namespace laegis {
namespace {

using RunsOfRow = std::vector<const Findings::Run*>;

double average_of(const std::vector<double>& samples) {
  return std::accumulate(samples.begin(), samples.end(), 0.0) / static_cast<double>(samples.size());
}

bool has_speedup(const Findings::Run* run) { return run->speedup > 0 && run->speedup < 1e30; }

std::vector<RunsOfRow> runs_by_row(const Findings& findings) {
  std::vector<RunsOfRow> rows;
  std::map<std::pair<std::optional<std::size_t>, std::vector<std::string>>, std::size_t> indices;
  for (const Findings::Run& run : findings.runs) {
    std::vector<std::string> values{run.case_name};
    for (const std::string& axis : findings.axes) {
      values.push_back(findings.is_averaged(axis) ? "" : findings.value_of(run, axis));
    }
    const auto row = indices.emplace(std::pair{run.case_index, std::move(values)}, rows.size());
    (row.second ? rows.emplace_back() : rows[row.first->second]).push_back(&run);
  }
  return rows;
}

std::optional<Estimate> geomean_over(const Findings& findings, const RunsOfRow& runs) {
  ValuesBySeed speedups;
  for (const Findings::Run* run : runs) {
    if (!has_speedup(run)) {
      return std::nullopt;
    }
    speedups[findings.sample_of(*run, seed_axis)].push_back(run->speedup.value_or(0));
  }
  return geomean_of(speedups);
}

} // namespace

Estimate estimate(const std::vector<double>& samples) {
  const double mean = average_of(samples);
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

std::optional<Estimate> geomean_of(const ValuesBySeed& values) {
  std::vector<double> geomeans;
  for (auto [seed, each] : values) {
    std::ranges::transform(each, each.begin(), [](double value) { return std::log(value); });
    geomeans.push_back(std::exp(average_of(each)));
  }
  return geomeans.empty() ? std::nullopt : std::optional{estimate(geomeans)};
}

LeftOut::LeftOut(const Findings& findings) {
  const auto counts = [&](const Findings::Run* run) {
    return findings.baseline.empty() ? run->ok() : has_speedup(run);
  };
  std::set<std::string> all_workloads;
  for (const RunsOfRow& row : runs_by_row(findings)) {
    const bool has_any = std::ranges::any_of(row, counts);
    for (const Findings::Run* run : row) {
      all_workloads.insert(findings.sample_of(*run, workload_axis));
      if (has_any && !counts(run)) {
        workloads.insert(findings.sample_of(*run, workload_axis));
        seeds.insert(findings.sample_of(*run, seed_axis));
      }
    }
  }
  (workloads == all_workloads && findings.axis(seed_axis) && findings.is_averaged(seed_axis)
       ? workloads
       : seeds)
      .clear();
}

std::string LeftOut::in_words() const {
  constexpr std::size_t most_named = 4;
  const std::set<std::string>& names = seeds.empty() ? workloads : seeds;
  if (names.size() > most_named) {
    return fmt::format("without {} {}", names.size(), seeds.empty() ? "workloads" : "seeds");
  }
  return names.empty() ? ""
                       : fmt::format("without {}{}", seeds.empty() ? "" : "seed ",
                                     join({names.begin(), names.end()}));
}

std::vector<SummaryRow> summary_rows(const Findings& findings) {
  const LeftOut left_out{findings};
  std::vector<std::string> telling; // the axes that tell rows apart
  for (std::size_t axis = 0; axis < findings.axes.size(); ++axis) {
    if (findings.varies(axis) && !findings.is_averaged(findings.axes[axis])) {
      telling.push_back(findings.axes[axis]);
    }
  }
  std::vector<SummaryRow> rows;
  for (RunsOfRow& runs : runs_by_row(findings)) {
    const Findings::Run& first = *runs.front();
    if (!first.case_index) {
      continue;
    }
    const Findings::Case& of_case = findings.cases.at(*first.case_index);
    std::vector<std::string> words;
    // Without [[case]], its name is made of axes' values, which need not be said twice.
    if (!first.case_name.empty() || telling.empty()) {
      words.push_back(of_case.name);
    }
    for (const std::string& axis : telling) {
      words.push_back(label_value(axis, findings.value_of(first, axis), findings.axes));
    }
    SummaryRow& row = rows.emplace_back(SummaryRow{&of_case, join(words), &first});
    row.geomean = geomean_over(findings, runs);
    if (row.geomean) {
      row.max = std::ranges::max(runs, {}, &Findings::Run::speedup)->speedup;
    }
    std::erase_if(runs, [&](const Findings::Run* run) {
      return left_out.workloads.contains(findings.sample_of(*run, workload_axis)) ||
             left_out.seeds.contains(findings.sample_of(*run, seed_axis));
    });
    row.like_for_like = geomean_over(findings, runs);
  }
  return rows;
}

} // namespace laegis
