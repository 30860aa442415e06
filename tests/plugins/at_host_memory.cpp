// The example's approximately timed memory, as the host's.
#include "models/tlm/at/at_memory.h"
#include "models/tlm/host_memory.h"
#include "scenarios/examples/at-memory/four_phase_memory.h"

namespace laegis {
namespace {

class FourPhaseDram : public AtMemory {
public:
  FourPhaseDram(const sc_core::sc_module_name& name, Context& context)
      : AtMemory(name, context, context.config[host_capacity], {64_B, page_size}),
        memory_("memory", 1, to_sc(context.config.get<Time>("cpu.memory.latency")),
                to_sc(256_B / context.config.get<Rate>("cpu.memory.bandwidth"))) {
    adapt(memory_.socket);
  }

private:
  FourPhaseMemory memory_;
};

const Registered registered = host_memory_seam.add<FourPhaseDram>(
    host_memory_seam.model("four-phase", "dram"), "With the stock memory's parameters.");

} // namespace
} // namespace laegis
