#pragma once

#include "models/base/util/units.h"

#include <vector>

namespace laegis {

/// The calendar of a resource that serves one request at a time. Decoupled threads book it out
/// of order, so it keeps intervals: a busy-until time would queue a request behind work that
/// lies in its future.
class Occupancy {
public:
  /// Time that is booked is added to `busy`.
  explicit Occupancy(Time& busy) : busy_(&busy) {}

  /// Takes the first `duration` of free time from `earliest` on, and returns where that ends.
  Time book(Time earliest, Time duration) {
    *busy_ += duration;
    if (earliest < last_.start) {
      return fit(earliest, duration);
    }
    if (earliest > last_.end) {
      archive_last();
      last_.start = earliest;
      return last_.end = earliest + duration;
    }
    return last_.end += duration;
  }

private:
  struct Interval {
    Time start;
    Time end;
  };

  void archive_last() {
    if (earlier_.size() >= prune_at_) {
      prune_expired();
    }
    Interval& archived = earlier_.emplace_back(); // a copy of the whole would stall the host
    archived.start = last_.start;
    archived.end = last_.end;
  }
  std::vector<Interval>::iterator first_ending_from(Time time);
  Time fit(Time earliest, Time duration);
  void prune_expired();

  static constexpr std::size_t min_prune_size = 32;
  // In order, and apart. Nearly every request extends or follows the last.
  std::vector<Interval> earlier_;
  Interval last_{Time::min(), Time::min()};
  std::size_t prune_at_ = min_prune_size;
  Time* busy_;
};

} // namespace laegis
