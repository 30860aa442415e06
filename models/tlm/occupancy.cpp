#include "models/tlm/occupancy.h"

#include "models/tlm/clock.h"

#include <algorithm>

namespace laegis {

std::vector<Occupancy::Interval>::iterator Occupancy::first_ending_from(Time time) {
  // A late request is seldom very late.
  constexpr std::ptrdiff_t recent = 8;
  auto first = earlier_.end();
  if (std::ssize(earlier_) > recent && first[-recent].end >= time) {
    return std::ranges::lower_bound(earlier_.begin(), first - recent, time, {}, &Interval::end);
  }
  while (first != earlier_.begin() && first[-1].end >= time) {
    --first;
  }
  return first;
}

// The request flows round the intervals that it meets, and they all become one.
Time Occupancy::fit(Time earliest, Time duration) {
  if (earlier_.size() >= prune_at_) {
    prune_expired();
  }
  const auto first = first_ending_from(earliest);
  Time start = earliest;
  Time end = earliest + duration;
  const auto flow_round = [&](const Interval& booked) {
    start = std::min(start, booked.start);
    end += booked.end - std::max(booked.start, earliest);
  };
  auto next = first;
  for (; next != earlier_.end() && next->start < end; ++next) {
    flow_round(*next);
  }
  Interval* merged = &last_;
  if (next == earlier_.end() && last_.start < end) {
    flow_round(last_);
    earlier_.erase(first, next);
  } else if (next == first) {
    merged = &*earlier_.insert(first, Interval{});
  } else {
    merged = &*first;
    earlier_.erase(first + 1, next);
  }
  merged->start = start;
  return merged->end = end;
}

void Occupancy::prune_expired() {
  earlier_.erase(earlier_.begin(),
                 std::ranges::lower_bound(earlier_, global_time(), {}, &Interval::end));
  prune_at_ = std::max(min_prune_size, 2 * earlier_.size());
}

} // namespace laegis
