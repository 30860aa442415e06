#include "firmware/uvm/core/backlog.h"

namespace laegis::uvm {

void DecryptBacklog::add(VaBlock& block, PageRun run, std::function<void()> decipher) {
  block.in_transit |= PageMask{run};
  waiting_.push_back({&block, run, std::move(decipher)});
  ++unfinished_;
  if (listener_) {
    listener_();
  }
}

void DecryptBacklog::finish(const VaBlock& block) {
  if (block.in_transit.none()) {
    return;
  }
  machine_.hal.synchronize();
  const ScopedActivity activity{machine_, Activity::cpu_crypto};
  const auto next = [&] { return std::ranges::find(waiting_, &block, &Job::block); };
  while (next() != waiting_.end()) {
    work_on(next());
  }
  machine_.hal.wait_until(finished_, WaitMode::spin, "a helper to decipher its pages",
                          [&] { return block.in_transit.none(); });
}

void DecryptBacklog::finish_all() {
  const ScopedActivity activity{machine_, Activity::cpu_crypto};
  while (has_work()) {
    work();
  }
  machine_.hal.wait_until(finished_, WaitMode::spin, "the helpers to decipher evicted pages",
                          [&] { return unfinished_ == waiting_.size(); });
}

void DecryptBacklog::work_on(const std::deque<Job>::iterator& place) {
  const Job job = std::move(*place);
  waiting_.erase(place);
  job.decipher();
  machine_.hal.synchronize();
  job.block->in_transit -= PageMask{job.run};
  if (!job.block->held) {
    map_for_cpu(machine_.hal, *job.block);
  }
  --unfinished_;
  machine_.hal.wake(finished_);
}

} // namespace laegis::uvm
