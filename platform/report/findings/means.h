#pragma once

#include "platform/report/findings/findings.h"

#include <set>

namespace laegis {

struct Estimate {
  double mean;
  std::optional<double> interval; // half the width at 95%, by Student's t; needs two samples
};

/// `samples` must not be empty.
Estimate estimate(const std::vector<double>& samples);

/// Positive values of several workloads, for each seed.
using ValuesBySeed = std::map<std::string, std::vector<double>>;
/// The mean of each seed's geometric mean. Nothing if there are no values.
std::optional<Estimate> geomean_of(const ValuesBySeed& values);

/// What every row must do without, so that all rows' means cover the same runs though some runs
/// are missing or have failed. It is workloads or, if that would leave none, seeds. A row that has
/// nothing to show takes nothing from the others.
struct LeftOut {
  explicit LeftOut(const Findings& findings);

  bool any() const { return !workloads.empty() || !seeds.empty(); }
  /// Such as "without bfs, nw". Empty if nothing is left out.
  std::string in_words() const;

  std::set<std::string> workloads;
  std::set<std::string> seeds;
};

/// The speedups of runs that differ only in workload and seed.
struct SummaryRow {
  const Findings::Case* of_case;
  std::string label;
  const Findings::Run* first;
  std::optional<Estimate> geomean{}; // this and `max` need all its runs
  std::optional<double> max{};
  std::optional<Estimate> like_for_like{}; // without what is left out
};

std::vector<SummaryRow> summary_rows(const Findings& findings);

} // namespace laegis
