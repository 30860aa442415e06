#pragma once

#include "models/sim/context.h"
#include "models/sim/outcome.h"

namespace laegis {

class System;
class Workload;

/// Runs the configured driver and a workload for each tenant. `tick` is called between slices of
/// simulated time. Throws an InputError if the configuration turns out to be impossible.
Outcome simulate(Context& context, System& system, std::span<Workload* const> workloads,
                 const std::function<void(Time)>& tick = {},
                 std::optional<TimedCallback> timed_callback = {});
inline Outcome simulate(Context& context, System& system, Workload& workload) {
  return simulate(context, system, std::array{&workload});
}

} // namespace laegis
