#pragma once

#include "models/base/stats/measured_region.h"
#include "models/sim/probes.h"

#include <nlohmann/json_fwd.hpp>

namespace laegis {

/// Who was busy when in the measured region, in about a hundred bins and in constant memory.
class Timeline {
public:
  Timeline(Probes& probes, const MeasuredRegion& region);
  Timeline(const Timeline&) = delete;
  Timeline& operator=(const Timeline&) = delete;

  /// The result's `timeline` field.
  nlohmann::ordered_json to_json();

private:
  enum Lane : std::uint8_t { preparing, active, helpers, link, sms, relay, lanes };

  struct Cell {
    std::array<Time, lanes> busy{};
    Count buffered = 0;
    Count pages = 0;

    void absorb(const Cell& other);
  };

  /// A fixed number of cells from time zero, which double in width to hold what comes later.
  class CellSeries {
  public:
    void add(Lane lane, Time from, Time to);
    void add(const Cell& events, Time at);
    void cover(Time end);

    Time cell_width() const { return width_; }
    /// The cells from `from`, which is a multiple of their width, up to `to`.
    Cell sum(Time from, Time to) const;

  private:
    std::size_t index_of(Time time) const { return static_cast<std::size_t>(time / width_); }

    Time width_ = 1ns;
    std::vector<Cell> cells_ = std::vector<Cell>(1024);
  };

  static std::optional<Lane> lane_of(const Span& span);
  void record(const Span& span);
  void record(const BatchRecord& batch);
  void follow_region();

  const MeasuredRegion& region_;
  // Only the end of the run shows whether the region grows again. If it does not, what came
  // after it must neither count nor widen the cells.
  CellSeries so_far_;
  CellSeries measured_;
  Time measured_until_{};
  Time link_busy_until_{};
};

} // namespace laegis
