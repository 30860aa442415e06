#pragma once

#include "models/abi/fault_entry.h"
#include "models/tlm/component.h"
#include "models/tlm/sockets.h"

#include <deque>

namespace laegis {

/// Passes the TLBs' faults to the fault buffer, one each `interval`, taking the TLBs in turn.
class FaultArbiter {
public:
  /// With no interval, a fault is passed on as it is raised.
  FaultArbiter(Component& owner, Caller<FaultEntry>& buffer, Count tlbs, Time interval);

  void raise(FaultEntry&& fault) {
    if (interval_ == Time{}) {
      buffer_.call(fault, fault.raised);
    } else {
      queue(fault);
    }
  }
  /// A replay makes every access try again, so what still waits here is void.
  void clear();

private:
  void queue(const FaultEntry& fault);
  [[noreturn]] void run();

  Caller<FaultEntry>& buffer_;
  Time interval_;
  std::vector<std::deque<FaultEntry>> waiting_; // by TLB
  std::deque<unsigned> turns_;                  // the TLBs that have any
  sc_core::sc_event raised_;
};

} // namespace laegis
