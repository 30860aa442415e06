#pragma once

#include "models/base/stats/breakdown.h"
#include "models/base/stats/stats.h"

namespace laegis {

/// The part of a run that its result describes: from the first launch to the end of the last.
class MeasuredRegion {
public:
  MeasuredRegion(Stats& stats, Breakdown& breakdown) : stats_(stats), breakdown_(breakdown) {}

  bool started() const { return started_; }

  /// `now` is the kernel's time, so a decoupled caller synchronises first.
  void start(Time now) {
    started_ = true;
    start_ = end_ = now;
    from_ = to_ = breakdown_.settle(now);
    stats_.start_region();
  }
  void extend_to(Time now) {
    end_ = now;
    to_ = breakdown_.settle(now);
    stats_.end_region();
  }

  Time start_time() const { return start_; }
  Time duration() const { return end_ - start_; }
  auto breakdown_ns() const { return Breakdown::by_heading(from_, to_); }
  Stats::Values counters() const { return stats_.in_region(); }

private:
  Stats& stats_;
  Breakdown& breakdown_;
  bool started_ = false;
  Time start_{};
  Time end_{};
  Breakdown::Totals from_{};
  Breakdown::Totals to_{};
};

} // namespace laegis
