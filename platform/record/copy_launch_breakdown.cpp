#include "platform/record/copy_launch_breakdown.h"

#include <nlohmann/json.hpp>

#include <cmath>

namespace laegis {
namespace {

double ratio(Time part, Time whole) {
  const double exact =
      whole > Time{} ? static_cast<double>(part.count()) / static_cast<double>(whole.count()) : 0;
  return std::round(exact * 1e6) / 1e6;
}

} // namespace

CopyLaunchBreakdown::Totals& CopyLaunchBreakdown::Totals::operator+=(const Totals& other) {
  copies += other.copies;
  copies_hidden += other.copies_hidden;
  launch += other.launch;
  execution += other.execution;
  execution_hidden += other.execution_hidden;
  return *this;
}

CopyLaunchBreakdown::CopyLaunchBreakdown(Context& context)
    : region_(context.region), has_tenants_(context.config.get<Count>("tenant.count") > 1) {
  context.probes.stage.listen([this](const StageEdge& edge) {
    if (edge.stage != Stage::unmeasured || !has_tenants_) {
      edges_.push_back(edge);
      measuring_ = edge.stage == Stage::unmeasured ? !edge.begins : measuring_;
    }
  });
  context.probes.span.listen([this](const Span& span) {
    ket_ += measuring_ && !is_before_region(span.start) && span.track.ends_with(".kernels")
                ? span.end - span.start
                : Time{};
  });
}

bool CopyLaunchBreakdown::is_before_region(Time time) const {
  return has_tenants_ && (!region_.started() || time < region_.start_time());
}

void CopyLaunchBreakdown::settle(Time now) {
  if (has_tenants_) { // what lies past the region's end may never become part of it
    now = std::min(now, region_.start_time() + region_.duration());
    if (std::exchange(asked_until_, now) == now) {
      return;
    }
  }
  std::ranges::stable_sort(edges_, {}, &StageEdge::time);
  const auto due = std::ranges::upper_bound(edges_, now, {}, &StageEdge::time);
  std::for_each(edges_.begin(), due, [this](const StageEdge& edge) { take(edge); });
  edges_.erase(edges_.begin(), due);
}

void CopyLaunchBreakdown::take(const StageEdge& edge) {
  const Time passed = std::max(edge.time - settled_, Time{});
  settled_ += passed;
  const Time duration =
      in(Stage::unmeasured) || is_before_region(settled_ - passed) ? Time{} : passed;
  klo_ += in(Stage::launch_call) ? duration : Time{};
  in_flight_ += std::chrono::duration<double, std::nano>{duration} *
                open_.at(static_cast<std::size_t>(Stage::kernel_in_flight));
  if (gap_) {
    gap_->length += duration;
    gap_->if_queuing += share(duration, true);
    gap_->if_not += share(duration, false);
  } else {
    totals_ += share(duration, in(Stage::launch_call));
  }

  open_.at(static_cast<std::size_t>(edge.stage)) += edge.begins ? 1 : -1;
  const bool is_launch = edge.stage == Stage::launch_call;
  if (gap_ && edge.begins && (is_launch || edge.stage == Stage::other_call)) {
    totals_ += is_launch ? gap_->if_queuing : gap_->if_not;
    lqt_ += is_launch ? gap_->length : Time{};
    gap_.reset();
  } else if (is_launch && !edge.begins) {
    gap_ = Gap{};
  }
}

// A kernel that waits for its own upload does not hide that upload.
CopyLaunchBreakdown::Totals CopyLaunchBreakdown::share(Time duration, bool launching) const {
  const bool copying = in(Stage::copy);
  const bool executing = in(Stage::kernel_running) || (in(Stage::kernel_in_flight) && !copying);
  const auto when = [&](bool condition) { return condition ? duration : Time{}; };
  return {when(copying), when(copying && (launching || executing)), when(launching),
          when(executing), when(executing && launching)};
}

nlohmann::ordered_json CopyLaunchBreakdown::to_json() {
  const Time end = region_.start_time() + region_.duration();
  settle(end);
  take({end, Stage::other_call, true}); // a run that failed may have left stages open
  const Time exposed = totals_.copies - totals_.copies_hidden + totals_.launch + totals_.execution -
                       totals_.execution_hidden;
  return {{"copies_ns", whole_ns(totals_.copies)},
          {"launch_ns", whole_ns(totals_.launch)},
          {"execution_ns", whole_ns(totals_.execution)},
          {"other_ns", whole_ns(std::max(region_.duration() - exposed, Time{}))},
          {"alpha", ratio(totals_.copies_hidden, totals_.copies)},
          {"beta", ratio(totals_.execution_hidden, totals_.execution)},
          {"klo_ns", whole_ns(klo_)},
          {"lqt_ns", whole_ns(lqt_)},
          {"kqt_ns", static_cast<Count>(std::max((in_flight_ - ket_) / 1ns, 0.0))},
          {"ket_ns", whole_ns(ket_)},
          {"klr", ratio(ket_, klo_ + lqt_)}};
}

} // namespace laegis
