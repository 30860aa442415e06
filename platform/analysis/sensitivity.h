#pragma once

#include "platform/system/result.h"

namespace laegis {

struct SensitivityRequest {
  std::vector<std::string> schemes;   // one, or the reference and then another
  std::vector<std::string> workloads; // empty for the scenario's own
  double factor;
  unsigned at_once;
};

/// By workload, and then by scheme.
std::vector<Setup> setups_to_weigh(const Scenario& scenario, const SensitivityRequest& request);

/// Divides and multiplies each fitted or assumed value by the factor, one at a time, and ranks the
/// values by what that does. Returns what `laegis sensitivity --json` writes.
Json sensitivity_of(const Scenario& scenario, const SensitivityRequest& request);

} // namespace laegis
