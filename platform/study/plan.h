#pragma once

#include "platform/report/findings.h"

namespace laegis {

/// A study's runs and how they relate: its findings, but for the results.
struct Plan {
  struct Link {
    std::string file;                    // the result's name in the study's folder
    std::optional<std::size_t> baseline; // in `outline.runs`
    std::optional<std::size_t> row;      // in `outline.cases`
  };

  Findings outline;
  std::vector<Link> links; // one for each run
};

/// Works out the speedups, once the results are in `plan.outline`. A case in which any run has no
/// speedup has no summary, since a mean over fewer runs would not compare with the others.
Findings compute_speedups(Plan plan);

/// The run's case and axis values, for people.
std::string label_of(const Findings::Run& run);
/// Empty if the run ended as expected.
std::string problem_of(const Findings::Run& run);

/// The index of the axis `seed`, if there is one.
std::optional<std::size_t> seed_axis(const Findings& findings);

struct Estimate {
  double mean;
  std::optional<double> interval; // half the width at 95%, by Student's t; needs two samples
};

/// `samples` must not be empty.
Estimate estimate(const std::vector<double>& samples);

} // namespace laegis
