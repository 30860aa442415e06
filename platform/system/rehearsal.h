#pragma once

#include "firmware/runtime/workload.h"
#include "platform/scenario/setup.h"

#include <deque>

namespace laegis {

/// Each tenant's workload, after its rehearsal if it needs one. That runs in a child process, so
/// this must be built before any of the run's modules.
class TenantWorkloads {
public:
  explicit TenantWorkloads(const Setup& setup);

  std::span<Workload* const> all() const { return all_; }

private:
  std::deque<Config> configs_; // a workload may keep a reference to its own
  std::vector<std::unique_ptr<Workload>> owned_;
  std::vector<Workload*> all_;
};

} // namespace laegis
