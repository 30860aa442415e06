#pragma once

#include "platform/report/findings/findings.h"

namespace laegis {

/// A study's runs and how they relate: its findings, but for the results.
struct Plan {
  struct Link {
    std::string file;                    // the result's name in the study's folder
    std::optional<std::size_t> baseline; // in `outline.runs`
  };

  Findings outline;
  std::vector<Link> links; // one for each run
  std::string identity{};  // of its study
};

/// Works out each run's speedup, once the results are in `plan.outline`.
Findings compute_speedups(Plan plan);

/// A case for each member of `runs`, with speedups over `reference` unless that is empty.
Findings findings_by_scheme(const Json& runs, const std::string& reference);

/// The run's case and axis values, for people.
std::string label_of(const Findings::Run& run);
/// Empty if the run ended as expected.
std::string problem_of(const Findings::Run& run);

} // namespace laegis
