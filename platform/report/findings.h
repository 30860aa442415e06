#pragma once

#include "platform/io/json.h"

#include <nlohmann/json.hpp>

#include <optional>

namespace laegis {

/// What a study, a comparison or one run found: all that tables and reports are made from.
struct Findings {
  struct Run {
    std::string case_name;                // empty if the study has no cases
    std::vector<std::string> axis_values; // in the order of `axes`
    Json result;                          // null if the run produced none
    std::string error;                    // why not
    std::optional<double> speedup;        // over its baseline run, if both ended ok
  };

  /// Speedups over all of a case's runs.
  struct Case {
    std::string name;
    std::optional<double> geomean;  // with several seeds, the mean of each seed's
    std::optional<double> interval; // half the width of that mean's 95% interval
    std::optional<double> max;
    std::optional<double> reference_geomean;
    std::optional<double> reference_max;
  };

  std::string title;
  std::string description;
  std::string baseline; // in words, such as "Baseline"; empty if there is none
  std::vector<std::string> axes;
  std::vector<Run> runs;
  std::vector<Case> cases;

  /// Each of the runs' warnings once, with how many runs have it, or under which case.
  std::vector<std::string> warnings() const;
};

} // namespace laegis
