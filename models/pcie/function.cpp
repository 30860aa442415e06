#include "models/pcie/function.h"

#include "models/abi/peers.h"
#include "models/abi/registers.h"

namespace laegis {
namespace {

Time forward_to(std::uint64_t address, Initiator& out, const Transaction& transaction, Time at) {
  const std::uint64_t original = transaction.address();
  transaction.payload.set_address(address);
  const Time done = out.forward(transaction, at);
  transaction.payload.set_address(original);
  return done;
}

} // namespace

PciFunction::PciFunction(const sc_core::sc_module_name& name, unsigned number, unsigned tenant,
                         TargetPort* peer_link)
    : sc_module(name),
      from_link("from_link",
                [this](const Transaction& transaction, Time at) {
                  return forward_to(transaction.address() % reg::function_size.value, to_gpu,
                                    transaction, at);
                }),
      from_gpu("from_gpu", std::bind_front(&PciFunction::upstream, this)), number_(number),
      tenant_(static_cast<std::uint8_t>(tenant)) {
  from_gpu.take_bursts();
  if (peer_link != nullptr) {
    to_peers_.emplace("to_peers").bind(*peer_link);
  }
}

Time PciFunction::upstream(const Transaction& transaction, Time at) {
  transaction.attributes.tenant = tenant_;
  const HostAddr address{transaction.address()};
  if (address >= peer::first_window && to_peers_) {
    return to_peers_->forward(transaction, at);
  }
  if (address.align_down(page_size) == interrupt_address) {
    return forward_to(interrupt_address.value + sizeof(std::uint32_t) * number_, to_link,
                      transaction, at);
  }
  return to_link.forward(transaction, at);
}

} // namespace laegis
