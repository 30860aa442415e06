#include "models/tlm/occupancy.h"

#include "models/tlm/clock.h"

#include <algorithm>

namespace laegis {

Time Occupancy::fit(Time earliest, Time duration) {
  if (booked_.size() >= forget_at_) {
    forget_the_past();
  }
  Interval merged{earliest, earliest + duration};
  if (booked_.empty() || earliest > booked_.back().end) {
    booked_.push_back(merged);
    return merged.end;
  }

  // The request flows round the intervals that it meets, and they all become one.
  const auto first = std::ranges::lower_bound(booked_, earliest, {}, &Interval::end);
  auto next = first;
  for (; next != booked_.end() && next->start < merged.end; ++next) {
    merged.start = std::min(merged.start, next->start);
    merged.end += next->end - std::max(next->start, earliest);
  }
  if (next == first) {
    booked_.insert(first, merged);
  } else {
    *first = merged;
    booked_.erase(first + 1, next);
  }
  return merged.end;
}

void Occupancy::forget_the_past() {
  booked_.erase(booked_.begin(),
                std::ranges::lower_bound(booked_, global_time(), {}, &Interval::end));
  forget_at_ = std::max(few, 2 * booked_.size());
}

} // namespace laegis
