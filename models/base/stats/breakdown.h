#pragma once

#include "models/base/util/units.h"

#include <array>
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
  relay, // takes only what would be fault_pending
  nothing
};

/// Divides time among activities. Decoupled threads may report them out of order.
class Breakdown {
public:
  using Totals = std::array<Time, static_cast<std::size_t>(Activity::nothing) + 1>;

  void begin(Activity activity, Time at) { note({at, activity, 1}); }
  void end(Activity activity, Time at) { note({at, activity, -1}); }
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
    friend bool operator==(const Edge&, const Edge&) = default;
  };

  /// Most edges undo the one before, as when one page's work follows another's.
  void note(Edge edge) {
    if (!edges_.empty() && edges_.back() == Edge{edge.at, edge.activity, -edge.change}) {
      edges_.pop_back();
    } else {
      edges_.push_back(edge);
    }
  }

  Activity foremost() const;
  void account_until(Time time);

  std::vector<Edge> edges_; // not settled yet, in any order
  std::array<int, static_cast<std::size_t>(Activity::nothing)> open_{};
  Totals totals_{};
  Time settled_{};
};

} // namespace laegis
