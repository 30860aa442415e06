#pragma once

#include "platform/conformance/rules.h"
#include "platform/system/result.h"

#include <nlohmann/json.hpp>

namespace laegis::conformance {

/// What came of one run of the kit, or of its probe.
struct TrialResult {
  Json result{};                // null unless the run reached a status
  const Rule* broken = nullptr; // by a run that should have ended well
  std::string evidence{};
  std::optional<std::string> refusal{}; // the models found the settings impossible
  bool timed_out = false;               // which says nothing of any rule; `evidence` says so
};

/// Calls `job` for each index below `count`, with the sockets watched. Each call has a process of
/// its own, which is ended after `patience` of the host's time.
std::vector<TrialResult> run_trials(std::size_t count, Time patience,
                                    const std::function<Json(std::size_t)>& job);

} // namespace laegis::conformance
