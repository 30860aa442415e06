#include "models/tlm/router.h"

namespace laegis {

Router::Router(const sc_core::sc_module_name& name, std::vector<Window> windows)
    : sc_module(name),
      in("in", [this](const Transaction& each, Time at) { return route(each, at); }),
      windows_(std::move(windows)) {
  in.take_bursts();
  for (const Window& window : windows_) {
    const std::string socket = "out" + std::to_string(outs_.size());
    outs_.emplace_back(std::make_unique<Initiator>(socket.c_str()))->bind(*window.target);
  }
}

Time Router::route(const Transaction& transaction, Time at) {
  for (std::size_t i = 0; i < windows_.size(); ++i) {
    const Window& window = windows_[i];
    if (transaction.address() >= window.base &&
        transaction.fits_in(Bytes{window.base} + window.size)) {
      return outs_[i]->forward(transaction, at);
    }
  }
  transaction.refuse("nothing answers at this address");
  return at;
}

} // namespace laegis
