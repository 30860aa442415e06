#pragma once

#include "models/sim/context.h"
#include "models/base/util/errors.h"

namespace laegis {

class System;
class Workload;

/// How a run ended.
struct Outcome {
  std::optional<Failure> failure;
  Time ended{};
  std::optional<bool> verified;
  std::optional<std::string> output_sha256;
};

/// Something to do once, outside any thread, when all that comes before `time` has happened.
struct Alarm {
  Time time;
  std::function<void()> ring;
};

/// Runs the configured driver and `workload` on a machine. `tick` is called between slices of
/// simulated time. Throws an InputError if the configuration turns out to be impossible.
Outcome simulate(Context& context, System& system, Workload& workload,
                 const std::function<void(Time)>& tick = {}, std::optional<Alarm> alarm = {});

} // namespace laegis
