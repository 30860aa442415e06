#include "models/gpu/mmu/host_fault_ring.h"

namespace laegis {
namespace {

const Model ring = fault_buffer_seam.model("ring");
const HostFaultRing::Slots ring_slots{ring, "Slots of the ring. One always stays empty."};

class FaultRing : public FaultBuffer {
public:
  FaultRing(const sc_core::sc_module_name& name, Context& context)
      : FaultBuffer(name, context), ring_(*this, context, context.config[ring_slots], false) {}

private:
  Time record(const FaultEntry& fault, Time at) override { return ring_.record(fault, at); }

  HostFaultRing ring_;
};

const Registered fault_ring_registered = fault_buffer_seam.add<FaultRing>(
    ring, "A ring in shared host memory, with GET, PUT, overflow and an interrupt.");

} // namespace
} // namespace laegis
