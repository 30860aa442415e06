#pragma once

#include "models/base/units.h"

#include <array>
#include <queue>
#include <string>
#include <vector>

namespace laegis {

/// What the run can be waiting for. Where several overlap, the first listed gets the time.
enum class Activity : std::uint8_t {
  kernel,
  cpu_crypto,
  driver_work,
  iv_access,
  link,
  gpu_crypto,
  fault_pending,
  allocation,
  host,
  launch,
  nothing
};

/// Divides time among activities. Decoupled threads may report them out of order.
class Breakdown {
public:
  using Totals = std::array<Time, static_cast<std::size_t>(Activity::nothing) + 1>;

  void begin(Activity activity, Time at) { edges_.push({at, activity, 1}); }
  void end(Activity activity, Time at) { edges_.push({at, activity, -1}); }
  void add(Activity activity, Time from, Time to) {
    begin(activity, from);
    end(activity, to);
  }

  /// Accounts for the time up to `now`, before which nothing more will be reported.
  const Totals& settle(Time now);

  /// Nanoseconds under each of the result's headings. They add up to `whole_ns` of the total.
  static std::vector<std::pair<std::string, Count>> by_heading(const Totals& from,
                                                               const Totals& to);

private:
  struct Edge {
    Time at;
    Activity activity;
    int change;
    bool operator<(const Edge& other) const { return at > other.at; }
  };

  void account_until(Time time);

  std::priority_queue<Edge> edges_;
  std::array<int, static_cast<std::size_t>(Activity::nothing)> open_{};
  Totals totals_{};
  Time settled_{};
};

} // namespace laegis
