#include "four_phase_memory.h"
#include "models/hbm/hbm.h"
#include "models/tlm/at/at_memory.h"

namespace {

using namespace laegis;

const Model model = hbm_seam.model("four-phase");
const Param<Time> latency{model, "hbm.latency", "42ns", {"0ns", "1ms"}, "Time to the first byte."};
const Param<Rate> rate{model, "hbm.channel_bandwidth", "32GB/s", {"1GB/s", "1TB/s"}, "Of each."};

class FourPhaseHbm : public AtMemory {
public:
  FourPhaseHbm(const sc_core::sc_module_name& name, Context& context)
      : AtMemory(name, context, hbm_size(context.config), {.smallest = 32_B, .largest = 256_B}),
        memory_("memory", 8 * context.config[hbm_stacks], to_sc(context.config[latency]),
                to_sc(256_B / context.config[rate])) {
    adapt(memory_.socket);
  }

private:
  FourPhaseMemory memory_;
};

const Registered registered = hbm_seam.add<FourPhaseHbm>(model, "An approximately timed memory.");

} // namespace
