#pragma once

#include "firmware/uvm/core/channels.h"
#include "models/base/config/former_value.h"

namespace laegis::uvm {

inline const Param<Time> launch_wait{driver_model,
                                     "driver.launch_wait",
                                     "0ns",
                                     {"0ns", "10ms"},
                                     "What a migration or a replay waits, in CC mode, for the "
                                     "work launch channel to start its push."};
inline const FormerValue former_launch_wait{driver_model, launch_wait.key(), "0ns"};

/// In CC mode the driver cannot reach a channel's ring, so a work launch channel starts each push
/// for it. Only the wait for that is modelled.
class WorkLaunch {
public:
  WorkLaunch(Machine machine, Channels& channels, bool confidential)
      : hal_(machine.hal), channels_(channels),
        wait_(confidential ? machine.context.config[launch_wait] : Time{}) {}

  Fence submit(Push push) {
    hal_.work(wait_);
    return channels_.submit(std::move(push));
  }

private:
  Hal& hal_;
  Channels& channels_;
  Time wait_;
};

} // namespace laegis::uvm
