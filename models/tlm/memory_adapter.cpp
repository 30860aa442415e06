#include "models/tlm/memory_adapter.h"

namespace laegis {

MemoryAdapter::MemoryAdapter(const sc_core::sc_module_name& name, Context& context, Bytes size)
    : Memory(name, context), size_(size), elided_(size),
      port_(
          "port",
          [this](const Transaction& transaction, Time at) { return transport(transaction, at); },
          [this](const Transaction& request, tlm::tlm_dmi& dmi) {
            return out_.request_dmi(request.payload, dmi);
          }) {}

Time MemoryAdapter::transport(const Transaction& transaction, Time at) {
  if (transaction.fits_in(size_)) {
    Content& content = transaction.attributes.content;
    if (transaction.is_write()) {
      std::ranges::fill(elided_.over(transaction.address(), transaction.size()),
                        content == Content::elided);
    } else {
      content = elided_.of(transaction.address()) ? Content::elided : Content::bytes;
    }
  }
  return out_.forward(transaction, at);
}

} // namespace laegis
