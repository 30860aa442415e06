#include "models/tlm/occupancy.h"

#include "models/tlm/clock.h"

#include <algorithm>

namespace laegis {

Time Occupancy::fit(Time earliest, Time duration) {
  archive_last();

  // A late request is seldom very late, so the search widens from the end.
  auto first = earlier_.end() - 1;
  std::ptrdiff_t step = 1;
  for (; step <= first - earlier_.begin() && first[-step].end >= earliest; step *= 2) {
    first -= step;
  }
  first = std::ranges::lower_bound(first - std::min(step - 1, first - earlier_.begin()), first,
                                   earliest, {}, &Interval::end);

  // The request flows round the intervals that it meets, and they all become one.
  Interval merged{earliest, earliest + duration};
  auto next = first;
  for (; next != earlier_.end() && next->start < merged.end; ++next) {
    merged.start = std::min(merged.start, next->start);
    merged.end += next->end - std::max(next->start, earliest);
  }
  if (next == first) {
    earlier_.insert(first, merged);
  } else {
    *first = merged;
    earlier_.erase(first + 1, next);
  }
  last_ = earlier_.back();
  earlier_.pop_back();
  return merged.end;
}

void Occupancy::prune_expired() {
  earlier_.erase(earlier_.begin(),
                 std::ranges::lower_bound(earlier_, global_time(), {}, &Interval::end));
  prune_at_ = std::max(min_prune_size, 2 * earlier_.size());
}

} // namespace laegis
