#pragma once

#include "models/abi/hal.h"
#include "models/sim/context.h"

namespace laegis {

/// What every part of the firmware is given.
struct Machine {
  Hal& hal;
  Context& context;
  /// For a runtime and a driver: each of the tenant's GPUs, with its own registers, keys and scope.
  /// `hal` is the first one's.
  const std::vector<Machine>* gpus = nullptr;

  unsigned gpu_count() const { return gpus != nullptr ? static_cast<unsigned>(gpus->size()) : 1; }
  Machine gpu(unsigned number) const { return gpus != nullptr ? gpus->at(number) : *this; }

  /// A line for `--log`. `text()` is called only if there is a log.
  template <class Text>
  void log(std::string_view component, LogLevel level, Text text) const {
    if (context.probes.log.has_listeners()) {
      context.probes.log({hal.now(), component, level, text()});
    }
  }
};

/// For as long as it lives, the run is in this stage.
class ScopedStage {
public:
  ScopedStage(Machine machine, Stage stage) : machine_(machine), stage_(stage) { report(true); }
  ScopedStage(const ScopedStage&) = delete;
  ScopedStage& operator=(const ScopedStage&) = delete;
  ~ScopedStage() { report(false); }

private:
  void report(bool begins) const {
    machine_.context.probes.stage({machine_.hal.now(), stage_, begins});
  }

  Machine machine_;
  Stage stage_;
};
using InStage = ScopedStage; // its name in 0.1

/// For as long as it lives, the calling thread's time counts as `activity` in the breakdown.
class ScopedActivity {
public:
  ScopedActivity(Machine machine, Activity activity) : machine_(machine), activity_(activity) {
    machine_.context.breakdown.begin(activity_, machine_.hal.now());
  }
  ScopedActivity(const ScopedActivity&) = delete;
  ScopedActivity& operator=(const ScopedActivity&) = delete;
  ~ScopedActivity() { machine_.context.breakdown.end(activity_, machine_.hal.now()); }

private:
  Machine machine_;
  Activity activity_;
};
using Doing = ScopedActivity; // its name in 0.1

} // namespace laegis
