#include "firmware/uvm/core/backlog.h"

namespace laegis::uvm {

void Backlog::add(VaBlock& block, PageRun run, std::function<void()> decipher) {
  block.in_transit |= PageMask{run};
  waiting_.push_back({&block, run, std::move(decipher)});
  ++unfinished_;
  if (listener_) {
    listener_();
  }
}

void Backlog::finish(const VaBlock& block) {
  if (block.in_transit.none()) {
    return;
  }
  machine_.hal.synchronize();
  const Doing doing{machine_, Activity::cpu_crypto};
  const auto next = [&] { return std::ranges::find(waiting_, &block, &Chore::block); };
  while (next() != waiting_.end()) {
    work_on(next());
  }
  machine_.hal.wait_until(finished_, Waiting::spin, "a helper to decipher its pages",
                          [&] { return block.in_transit.none(); });
}

void Backlog::finish_all() {
  const Doing doing{machine_, Activity::cpu_crypto};
  while (has_work()) {
    work();
  }
  machine_.hal.wait_until(finished_, Waiting::spin, "the helpers to decipher evicted pages",
                          [&] { return unfinished_ == waiting_.size(); });
}

void Backlog::work_on(const std::deque<Chore>::iterator& place) {
  const Chore chore = std::move(*place);
  waiting_.erase(place);
  chore.decipher();
  machine_.hal.synchronize();
  chore.block->in_transit -= PageMask{chore.run};
  if (!chore.block->held) {
    map_for_cpu(machine_.hal, *chore.block);
  }
  --unfinished_;
  machine_.hal.wake(finished_);
}

} // namespace laegis::uvm
