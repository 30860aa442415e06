#pragma once

#include "firmware/uvm/core/va_block.h"

#include <deque>

namespace laegis::uvm {

/// Pages that have reached a bounce buffer and wait for any thread to decipher them. Until then
/// they are `in_transit`: the application cannot see them, and no helper seals them.
class DecryptBacklog {
public:
  explicit DecryptBacklog(Machine machine) : machine_(machine) {}

  /// Runs on the adding thread, after each `add`.
  void on_add(std::function<void()> listener) { listener_ = std::move(listener); }

  void add(VaBlock& block, PageRun run, std::function<void()> decipher);
  bool has_work() const { return !waiting_.empty(); }
  /// There must be work.
  void work() { work_on(waiting_.begin()); }

  /// Helps, and then waits, until none of the block's pages is in transit.
  void finish(const VaBlock& block);
  void finish_all();

private:
  struct Job {
    VaBlock* block;
    PageRun run;
    std::function<void()> decipher;
  };

  void work_on(const std::deque<Job>::iterator& place);

  Machine machine_;
  std::deque<Job> waiting_;
  Count unfinished_ = 0;
  WaitQueue finished_;
  std::function<void()> listener_;
};
using Backlog = DecryptBacklog; // its name in 0.1

} // namespace laegis::uvm
