#include "models/gpu/mmu/fault_arbiter.h"

namespace laegis {

FaultArbiter::FaultArbiter(Component& owner, Caller<FaultEntry>& buffer, Count tlbs, Time interval)
    : buffer_(buffer), interval_(interval) {
  if (interval > Time{}) {
    waiting_.resize(tlbs);
    owner.start_thread("arbiter", [this] { run(); });
  }
}

void FaultArbiter::queue(const FaultEntry& fault) {
  if (waiting_[fault.client].empty()) {
    turns_.push_back(fault.client);
  }
  waiting_[fault.client].push_back(fault);
  raised_.notify();
}

void FaultArbiter::clear() {
  for (const unsigned tlb : turns_) {
    waiting_[tlb].clear();
  }
  turns_.clear();
}

void FaultArbiter::run() {
  for (;;) {
    if (turns_.empty()) {
      sc_core::wait(raised_);
      continue;
    }
    const unsigned tlb = turns_.front();
    FaultEntry fault = waiting_[tlb].front();
    if (fault.raised > global_time()) {
      catch_up_to(fault.raised); // a replay may come meanwhile
      continue;
    }
    waiting_[tlb].pop_front();
    turns_.pop_front();
    if (!waiting_[tlb].empty()) {
      turns_.push_back(tlb);
    }
    buffer_.call(fault, global_time());
    catch_up_to(global_time() + interval_);
  }
}

} // namespace laegis
