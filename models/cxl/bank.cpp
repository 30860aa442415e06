#include "models/cxl/bank.h"

#include "models/tlm/clock.h"

#include <algorithm>

namespace laegis::cxl {

Bank::RowAccess Bank::open(Count row, Time at, const Timing& timing) {
  if (intervals_.size() >= prune_at_) {
    prune_expired();
  }
  auto next = std::ranges::upper_bound(intervals_, at, {}, &RowInterval::end);
  for (;; at = next++->end) {
    last_opened_ = static_cast<std::size_t>(next - intervals_.begin());
    const Time free_until = next != intervals_.end() ? next->start : Time::max();
    if (at < free_until && next != intervals_.begin() && next[-1].row == row) {
      intervals_.insert(next, {row, at, at, at});
      return {at, false};
    }
    const Time activation = at + timing.rp;
    const Time end = activation + std::max(timing.ras, timing.rcd);
    if (end <= free_until) {
      intervals_.insert(next, {row, at, activation + timing.rcd, end});
      return {activation + timing.rcd, true};
    }
    if (next->row == row) {
      return {std::max(at, next->open_from), false};
    }
  }
}

// What was promised to the next visit stands.
void Bank::hold_until(Time time) {
  const Time limit =
      last_opened_ + 1 < intervals_.size() ? intervals_[last_opened_ + 1].start : Time::max();
  intervals_[last_opened_].end = std::clamp(time, intervals_[last_opened_].end, limit);
}

// The last visit that has ended says which row is open.
void Bank::prune_expired() {
  const auto current = std::ranges::upper_bound(intervals_, global_time(), {}, &RowInterval::end);
  intervals_.erase(intervals_.begin(), current == intervals_.begin() ? current : current - 1);
  prune_at_ = std::max(min_prune_size, 2 * intervals_.size());
}

} // namespace laegis::cxl
