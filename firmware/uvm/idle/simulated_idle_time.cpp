#include "firmware/uvm/core/idle_time.h"
#include "models/base/config/former_value.h"

namespace laegis::uvm {
namespace {

const FormerValue former_idle_time{driver_model, "driver.idle_time.model", "simulated"};

class SimulatedIdleTime : public IdleTime {
public:
  explicit SimulatedIdleTime(const Parts& parts) : phases_(parts.phases), windows_(parts.windows) {}

  bool lets_helpers_seal() const override {
    return windows_.at(static_cast<std::size_t>(phases_.idle_state()));
  }

private:
  const ServicePhases& phases_;
  std::array<bool, 3> windows_;
};

const Registered simulated_idle_time_registered = idle_time_seam.add<SimulatedIdleTime>(
    idle_time_seam.model("simulated"), "Helpers seal on the one clock, as real threads would.");

} // namespace
} // namespace laegis::uvm
