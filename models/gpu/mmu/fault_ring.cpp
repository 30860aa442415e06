#include "models/base/config/former_value.h"
#include "models/gpu/mmu/host_fault_ring.h"

namespace laegis {
namespace {

const Model ring = fault_buffer_seam.model("ring");
const HostFaultRing::Slots ring_slots{ring, "Slots of the ring. One always stays empty."};
const Param<Count> burst{
    ring,
    "gpu.fault_buffer.burst",
    "64",
    {"1", "64"},
    "The most entries that one transaction carries, for the simulation's speed. "
    "Each is still a packet with its own time."};
const FormerValue former_burst{ring, burst.key(), "1"};

class FaultRing : public FaultBuffer {
public:
  FaultRing(const sc_core::sc_module_name& name, Context& context)
      : FaultBuffer(name, context),
        ring_(*this, context, context.config[ring_slots], false, context.config[burst]) {}

private:
  Time record(const FaultEntry& fault, Time at) override { return ring_.record(fault, at); }

  HostFaultRing ring_;
};

const Registered fault_ring_registered = fault_buffer_seam.add<FaultRing>(
    ring, "A ring in shared host memory, with GET, PUT, overflow and an interrupt.");

} // namespace
} // namespace laegis
