#include "models/tlm/memory_adapter.h"

namespace laegis {

MemoryAdapter::MemoryAdapter(const sc_core::sc_module_name& name, Context& context, Bytes size)
    : Memory(name, context), size_(size),
      port_(
          "port",
          [this](const Transaction& transaction, Time at) { return out_.forward(transaction, at); },
          [this](const Transaction& request, tlm::tlm_dmi& dmi) {
            return out_.request_dmi(request.payload, dmi);
          }) {}

} // namespace laegis
