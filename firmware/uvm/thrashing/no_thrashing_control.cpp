#include "firmware/uvm/core/thrashing.h"
#include "models/base/config/former_value.h"

namespace laegis::uvm {
namespace {

const FormerValue former_thrashing{driver_model, "driver.thrashing.model", "none"};

class NoThrashingControl : public ThrashingControl {
public:
  explicit NoThrashingControl(const Parts& /*parts*/) {}

  Verdict on_fault(const VaBlock& /*block*/, Processor /*processor*/, const PageMask& /*pages*/,
                   Time /*now*/) override {
    return {};
  }
};

const Registered no_thrashing_control_registered = thrashing_seam.add<NoThrashingControl>(
    thrashing_seam.model("none"), "Every fault is serviced at once.");

} // namespace
} // namespace laegis::uvm
