#pragma once

#include "models/sim/context.h"

#include <nlohmann/json_fwd.hpp>

namespace laegis {

/// Divides the measured region as Yang, Sonji and Jog (ISPASS 2025) do: it is
/// (1 - alpha) copies + launch + (1 - beta) execution + other.
class CopyLaunchBreakdown {
public:
  explicit CopyLaunchBreakdown(Context& context);
  CopyLaunchBreakdown(const CopyLaunchBreakdown&) = delete;
  CopyLaunchBreakdown& operator=(const CopyLaunchBreakdown&) = delete;

  /// Accounts for the time up to `now`, before which nothing more will be reported.
  void settle(Time now);
  nlohmann::ordered_json to_json();

private:
  struct Totals {
    Time copies{};
    Time copies_hidden{};
    Time launch{};
    Time execution{};
    Time execution_hidden{};

    Totals& operator+=(const Totals& other);
  };

  bool is_before_region(Time time) const;
  void take(const StageEdge& edge);
  Totals share(Time duration, bool launching) const;
  bool in(Stage stage) const { return open_.at(static_cast<std::size_t>(stage)) > 0; }

  const MeasuredRegion& region_;
  /// What one of them leaves unmeasured may lie within another's time, so all the region counts.
  bool has_tenants_;
  std::vector<StageEdge> edges_; // not settled yet
  std::array<int, static_cast<std::size_t>(Stage::unmeasured) + 1> open_{};
  bool measuring_ = true; // as of the last edge heard
  Time settled_{};
  Time asked_until_ = Time::min();
  Totals totals_;

  /// The time since a launch call is launch queuing only if the next call is a launch too.
  struct Gap {
    Time length{};
    Totals if_queuing{};
    Totals if_not{};
  };
  std::optional<Gap> gap_;

  Time klo_{};
  Time lqt_{};
  Time ket_{};
  std::chrono::duration<double, std::nano> in_flight_{}; // over all kernels, from call to end
};

} // namespace laegis
