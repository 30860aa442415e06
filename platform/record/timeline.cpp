#include "platform/record/timeline.h"

#include <nlohmann/json.hpp>

namespace laegis {
namespace {

constexpr Count most_bins = 100;

bool crosses_link(std::string_view command) {
  return command == cmd::Decrypt::info.name || command == cmd::Encrypt::info.name ||
         command == cmd::CopyToGpu::info.name || command == cmd::CopyToHost::info.name;
}

Count percent(Time part, Time whole) {
  return static_cast<Count>((100 * part + whole / 2) / whole);
}

} // namespace

void Timeline::Cell::absorb(const Cell& other) {
  std::ranges::transform(busy, other.busy, busy.begin(), std::plus{});
  buffered = std::max(buffered, other.buffered);
  pages += other.pages;
}

void Timeline::CellSeries::add(Lane lane, Time from, Time to) {
  cover(to);
  while (from < to) {
    const std::size_t index = index_of(from);
    const Time until = std::min(to, times(width_, index + 1));
    cells_[index].busy[lane] += until - from;
    from = until;
  }
}

void Timeline::CellSeries::add(const Cell& events, Time at) {
  cover(at + Time{1});
  cells_[index_of(at)].absorb(events);
}

void Timeline::CellSeries::cover(Time end) {
  for (; end > times(width_, cells_.size()); width_ *= 2) {
    for (std::size_t i = 1; i < cells_.size(); ++i) {
      cells_[i / 2].absorb(std::exchange(cells_[i], {}));
    }
  }
}

Timeline::Cell Timeline::CellSeries::sum(Time from, Time to) const {
  Cell total;
  for (; from < to; from += width_) {
    total.absorb(cells_[index_of(from)]);
  }
  return total;
}

Timeline::Timeline(Probes& probes, const MeasuredRegion& region) : region_(region) {
  probes.span.listen([this](const Span& span) { record(span); });
  probes.batch.listen_to_own([this](const BatchRecord& batch) { record(batch); });
}

std::optional<Timeline::Lane> Timeline::lane_of(const Span& span) {
  if (span.track == "driver") {
    return span.name == "fetch" || span.name == "prepare" ? preparing : active;
  }
  if (span.track.starts_with("helper") || span.track.starts_with("speculator")) {
    return helpers;
  }
  if (span.track == "gpu.sm") {
    return sms;
  }
  if (span.track == "gpu.gsp") {
    return relay;
  }
  return span.track.starts_with("gpu.copy_engine") && crosses_link(span.name) ? std::optional{link}
                                                                              : std::nullopt;
}

void Timeline::record(const Span& span) {
  const std::optional<Lane> lane = lane_of(span);
  if (!lane || !region_.started()) {
    return;
  }
  follow_region();
  Time from = std::max(span.start - region_.start_time(), Time{});
  const Time to = span.end - region_.start_time();
  if (lane == link) { // transfers overlap, and the link is busy once
    from = std::max(from, link_busy_until_);
    link_busy_until_ = std::max(link_busy_until_, to);
  }
  so_far_.add(*lane, from, to);
  measured_.add(*lane, from, std::min(to, measured_until_));
}

void Timeline::record(const BatchRecord& batch) {
  const Time at = batch.start - region_.start_time();
  if (!region_.started() || at < Time{}) {
    return;
  }
  follow_region();
  const Cell events{.buffered = batch.buffered, .pages = batch.pages};
  so_far_.add(events, at);
  if (at < measured_until_) {
    measured_.add(events, at);
  }
}

void Timeline::follow_region() {
  if (measured_until_ != region_.duration()) {
    measured_until_ = region_.duration();
    so_far_.cover(measured_until_);
    measured_ = so_far_;
  }
}

nlohmann::ordered_json Timeline::to_json() {
  follow_region();
  const Time cell = measured_.cell_width();
  const auto cells = static_cast<Count>((measured_until_ + cell - Time{1}) / cell);
  const Time bin = times(cell, divide_up(cells, most_bins));

  std::array<std::vector<Count>, lanes> busy;
  std::vector<Count> buffered;
  std::vector<Count> pages;
  for (Time from{}; from < measured_until_; from += bin) {
    const Time width = std::min(bin, measured_until_ - from);
    const Cell total = measured_.sum(from, from + width);
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      // A span that was booked ahead may pass the region's end within the last cell.
      const Time time = lane == helpers ? total.busy[lane] : std::min(total.busy[lane], width);
      busy[lane].push_back(percent(time, width));
    }
    buffered.push_back(total.buffered);
    pages.push_back(total.pages);
  }
  return {{"bin_ns", whole_ns(bin)},
          {"driver_preparing", busy[preparing]},
          {"driver_active", busy[active]},
          {"helpers", busy[helpers]},
          {"link", busy[link]},
          {"sms", busy[sms]},
          {"relay", busy[relay]},
          {"fault_buffer_entries", buffered},
          {"pages_scheduled", pages}};
}

} // namespace laegis
