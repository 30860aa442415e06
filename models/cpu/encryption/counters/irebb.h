#pragma once

#include "models/abi/keys.h"

#include <deque>
#include <functional>
#include <optional>

namespace laegis::counters {

/// The pages that the memory module has been asked to finish. It takes them in turn, and their
/// lines one by one. It keeps step with the host, so that neither books the DRAM far ahead.
class Irebb {
public:
  enum class StepSize : std::uint8_t { one_line, all_lines };
  struct Progress {
    Time until;
    bool finished;
  };
  /// Re-encrypts pending lines of a page, if it has any.
  using Step = std::function<Progress(HostAddr page, StepSize step_size, Time at)>;

  Irebb(Count entries, Step step) : entries_(entries), step_(std::move(step)) {}

  bool is_full() const { return pages_.size() == entries_; }
  bool holds(HostAddr page) const;
  void push(HostAddr page, Time at) { pages_.push_back({page, at}); }
  /// The re-encryption that was asked for has ended without the module.
  void cancel(HostAddr page);

  /// Nothing if it is idle.
  std::optional<Time> next_step() const;
  void work_until(Time time);
  /// If the module is at work on the page, it does the rest at once. Returns when that ends.
  std::optional<Time> finish_if_begun(HostAddr page, Time at);

private:
  struct Entry {
    HostAddr page;
    Time arrived;
    bool finished = false; // it keeps its place until its last step ends
  };

  void take_step(StepSize step_size);

  Count entries_;
  Step step_;
  std::deque<Entry> pages_;
  Time free_from_{};
};

} // namespace laegis::counters
