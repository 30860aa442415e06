#include "models/nvlink/peer_link.h"

#include "models/base/config/former_value.h"

namespace laegis {
namespace {

const FormerValue former_peer_model{every_model, "peer.model", "staged"};

} // namespace

PeerLink::PeerLink(const sc_core::sc_module_name& name, Context& context, unsigned gpus)
    : Component(name, context) {
  for (unsigned gpu = 0; gpu < gpus; ++gpu) {
    const std::string number = std::to_string(gpu);
    from_gpu.emplace_back(("from_gpu" + number).c_str(),
                          std::bind_front(&PeerLink::enter, this, gpu));
    to_memory.emplace_back(("to_memory" + number).c_str());
  }
}

Time PeerLink::enter(unsigned from, const Transaction& transaction, Time at) {
  const HostAddr address{transaction.address()};
  const Count to = peer::gpu_of(address);
  if (to >= to_memory.size() || to == from || transaction.debug) {
    transaction.refuse("no peer of this tenant answers at this address");
    return at;
  }
  transaction.attributes.link_sealed = false;
  const Time done =
      carry({from, static_cast<unsigned>(to), peer::local_address(address)}, transaction, at);
  if (!transaction.attributes.link_sealed && transaction.payload.is_response_ok()) {
    context().probes.peer_exposure({at, transaction.size()});
  }
  return done;
}

} // namespace laegis
