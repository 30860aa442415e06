#include "models/hbm/hbm.h"
#include "models/tlm/memory_adapter.h"
#include "plain_memory.h"

namespace {

using namespace laegis;

const Model plain = hbm_seam.model("plain-memory");
const Param<Time> latency{plain, "hbm.latency", "40ns", {"0ns", "1ms"}, "Time of any access."};

class PlainHbm : public MemoryAdapter {
public:
  PlainHbm(const sc_core::sc_module_name& name, Context& context)
      : MemoryAdapter(name, context, hbm_size(context.config)),
        memory_("memory", size().value, to_sc(context.config[latency])) {
    adapt(memory_.socket);
  }

private:
  PlainMemory memory_;
};

const Registered registered = hbm_seam.add<PlainHbm>(plain, "A plain TLM-2.0 memory.");

} // namespace
