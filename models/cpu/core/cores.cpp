#include "models/cpu/core/cores.h"

namespace laegis {

Cores::Cores(const sc_core::sc_module_name& name, Context& context, Bytes memory_size)
    : Component(name, context),
      interrupt_port("interrupt_port", std::bind_front(&Cores::receive_interrupt, this)),
      scheduler_(*this, context), frames_(0, memory_size, page_size) {
  sc_core::sc_spawn_options options;
  options.spawn_method();
  options.set_sensitivity(&arriving_.get_event());
  options.dont_initialize();
  sc_core::sc_spawn([this] { deliver_interrupts(); }, "interrupts", &options);
}

Time Cores::receive_interrupt(const Transaction& transaction, Time at) {
  std::uint32_t vector = 0;
  if (!transaction.is_write() || transaction.debug || transaction.size() != Bytes{sizeof vector}) {
    transaction.refuse("an interrupt is a 32-bit write", tlm::TLM_COMMAND_ERROR_RESPONSE);
    return at;
  }
  const auto function = functions_.find(static_cast<unsigned>(
      HostAddr{transaction.address()}.offset_in(page_size) / Bytes{sizeof vector}));
  if (function == functions_.end()) {
    transaction.refuse("no PCI function interrupts at this address");
    return at;
  }
  std::ranges::copy(transaction.data(), writable_bytes_of(vector).begin());
  const auto named = context().vector_names.find(vector);
  function->second.probes->interrupt(
      {at, vector, named != context().vector_names.end() ? named->second : ""});
  arriving_.notify(function->second.vectors[vector], to_sc(at - global_time()));
  return at;
}

void Cores::deliver_interrupts() {
  while (Vector* vector = arriving_.get_next_transaction()) {
    ++vector->arrived;
    scheduler_.wake(vector->waiters);
  }
}

} // namespace laegis
