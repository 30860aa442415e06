#pragma once

#include "models/base/units.h"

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
    if (!booked_.empty() && earliest >= booked_.back().start && earliest <= booked_.back().end) {
      return booked_.back().end += duration;
    }
    return fit(earliest, duration);
  }

private:
  struct Interval {
    Time start;
    Time end;
  };

  Time fit(Time earliest, Time duration);
  void forget_the_past();

  static constexpr std::size_t few = 32;
  std::vector<Interval> booked_; // in order, and apart
  std::size_t forget_at_ = few;
  Time* busy_;
};

} // namespace laegis
