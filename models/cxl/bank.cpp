#include "models/cxl/bank.h"

#include "models/tlm/clock.h"

#include <algorithm>

namespace laegis::cxl {

Bank::Opening Bank::open(Count row, Time at, const Timing& timing) {
  if (visits_.size() >= forget_at_) {
    forget_the_past();
  }
  auto next = std::ranges::upper_bound(visits_, at, {}, &Visit::end);
  for (;; at = next++->end) {
    given_ = static_cast<std::size_t>(next - visits_.begin());
    const Time free_until = next != visits_.end() ? next->start : Time::max();
    if (at < free_until && next != visits_.begin() && next[-1].row == row) {
      visits_.insert(next, {row, at, at, at});
      return {at, false};
    }
    const Time activation = at + timing.rp;
    const Time end = activation + std::max(timing.ras, timing.rcd);
    if (end <= free_until) {
      visits_.insert(next, {row, at, activation + timing.rcd, end});
      return {activation + timing.rcd, true};
    }
    if (next->row == row) {
      return {std::max(at, next->open_from), false};
    }
  }
}

// What was promised to the next visit stands.
void Bank::hold_until(Time time) {
  const Time limit = given_ + 1 < visits_.size() ? visits_[given_ + 1].start : Time::max();
  visits_[given_].end = std::clamp(time, visits_[given_].end, limit);
}

// The last visit that has ended says which row is open.
void Bank::forget_the_past() {
  const auto current = std::ranges::upper_bound(visits_, global_time(), {}, &Visit::end);
  visits_.erase(visits_.begin(), current == visits_.begin() ? current : current - 1);
  forget_at_ = std::max(few, 2 * visits_.size());
}

} // namespace laegis::cxl
