#pragma once

#include "firmware/uvm/core/preencrypt.h"
#include "firmware/uvm/core/service_phases.h"

namespace laegis::uvm {

/// Says where the time for pre-encryption comes from.
class IdleTime {
public:
  struct Parts {
    Machine machine;
    const ServicePhases& phases;
    Preencryption& policy;
    Stager* stager;              // null unless the policy is enabled
    std::array<bool, 3> windows; // the states that the scheme uses, by IdleState
  };

  virtual ~IdleTime() = default;

  virtual bool lets_helpers_seal() const = 0;
  /// On the service thread, before it migrates the sorted batch.
  virtual void before_service(const std::vector<Forecast>& /*batch*/) {}
};

inline const Seam<IdleTime, const IdleTime::Parts&> idle_time_seam{
    driver_model, "driver.idle_time", "simulated", "Where the time for pre-encryption comes from."};

/// What the policy would seal next. Its mistakes must not be able to spend a nonce twice.
inline std::optional<Forecast> next_to_seal(Preencryption& policy, Stager& stager) {
  std::optional<Forecast> job = stager.room() > 0 ? policy.next(stager) : std::nullopt;
  if (job) {
    job->pages = job->pages.widened_to(stager.unit()) & stager.candidates(job->block);
  }
  return job && job->pages.any() ? job : std::nullopt;
}

/// The first run of such a job, cut to the stager's room and to `most` pages, or to one unit.
inline PageRun run_to_seal(const Forecast& job, const Stager& stager, Count most) {
  const Count unit = stager.unit() / page_size;
  const PageRun run = job.pages.first_run();
  return {run.first, std::min({run.count, std::max(unit, most - most % unit), stager.room()})};
}

} // namespace laegis::uvm
