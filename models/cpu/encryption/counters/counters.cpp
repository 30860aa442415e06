#include "models/cpu/encryption/counters/counter_memory.h"

namespace laegis::counters {
namespace {

const Model model = memory_encryption_seam.model("counters");
const Parameters counter_mode_parameters{model, {"7-bit", "3-bit", "monolithic"}};

class Counters : public CounterMemory {
public:
  Counters(const sc_core::sc_module_name& name, Context& context, Bytes memory_size)
      : CounterMemory(name, context, memory_size, counter_mode_parameters) {}
};

const Registered counters_registered = memory_encryption_seam.add<Counters>(
    model, "AES in counter mode on each line. An overflow has the host re-encrypt the page.");

} // namespace
} // namespace laegis::counters
