#pragma once

#include "models/tlm/sockets.h"

namespace laegis {

/// Sends each transaction, with its address unchanged, to the target whose window holds it.
class Router : public sc_core::sc_module {
public:
  struct Window {
    std::uint64_t base;
    Bytes size;
    TargetPort* target;
  };

  Router(const sc_core::sc_module_name& name, std::vector<Window> windows);

  Target in;

private:
  Time route(const Transaction& transaction, Time at);

  std::vector<Window> windows_;
  std::vector<std::unique_ptr<Initiator>> outs_;
};

} // namespace laegis
