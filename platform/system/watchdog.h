#pragma once

#include "models/sim/context.h"

namespace laegis {

/// Notices a run in which things happen but the application gets no further.
class Watchdog {
public:
  /// `gpus` counts each tenant's, since each has a driver that sends pushes.
  Watchdog(Context& context, Count gpus);

  /// The symptom, if the run has stalled.
  std::optional<std::string> check(Time now);
  Time quiet_since() const { return quiet_since_; }

private:
  Context& context_;
  Time timeout_;
  Count gpus_;
  Count progress_ = 0;
  Time kernel_time_{};
  Time relay_time_{};
  Count pushes_at_progress_ = 0;
  Count pushes_ = 0;
  Time quiet_since_{};
  Time last_check_{};
  Time quiet_{};
};

} // namespace laegis
