#include "platform/report/charts/charts.h"
#include "platform/report/sections.h"

#include <algorithm>

namespace laegis::report {
namespace {

constexpr std::size_t most_timelines = 300;

bool has_timeline(const Sample* run) {
  return !run->timeline.empty() && run->number("bin_ns") > 0 && time_of(*run) > 0;
}

std::vector<Lane> lanes_of(const Sample& run) {
  const std::size_t bins = run.timeline.begin()->second.size();
  const auto series = [&](std::string_view key, const char* name, std::string_view colour) {
    const auto found = run.timeline.find(key);
    Series made{name, colour,
                found != run.timeline.end() ? found->second : std::vector<OptionalValue>{}};
    made.values.resize(bins);
    return made;
  };
  std::vector<Lane> lanes{
      {"Service thread",
       "busy (%)",
       Unit::percent,
       {series("driver_active", "active", colour::blue),
        series("driver_preparing", "preparing (false idle)", colour::orange)}},
      {"Helpers",
       "busy (% of a core)",
       Unit::percent,
       {series("helpers", "pre-encrypting", colour::pink)}},
      {"Link", "busy (%)", Unit::percent, {series("link", "copying pages", colour::green)}},
      {"SMs", "busy (%)", Unit::percent, {series("sms", "running", colour::sky)}},
      {"Fault buffer",
       "most entries in a bin",
       Unit::count,
       {series("fault_buffer_entries", "entries at a fetch", colour::red)}},
      {"Scheduled",
       "pages in a bin",
       Unit::count,
       {series("pages_scheduled", "pages scheduled", colour::indigo)}}};
  if (Series relay = series("relay", "relaying faults", colour::wine);
      std::ranges::any_of(relay.values, [](OptionalValue busy) { return busy > 0; })) {
    lanes.insert(lanes.begin(), {"GSP", "busy (%)", Unit::percent, {std::move(relay)}});
  }
  return lanes;
}

View view_of(const Samples& samples, const Sample& run) {
  const std::string label = label_of(samples, run) + (run.ok() ? "" : " (" + run.status + ")");
  const double bin_ms = *milliseconds(run.number("bin_ns"));
  const std::string title =
      "Timeline of " + label + ", in bins of " + text_of(1000 * bin_ms, Unit::microseconds);
  return {label, figure(lane_chart(title, lanes_of(run), bin_ms, *time_of(run)))};
}

} // namespace

Section timelines(const Samples& samples) {
  Group recorded = everything(samples);
  std::erase_if(recorded.runs, std::not_fn(has_timeline));
  const std::vector<Group> groups = split(samples, recorded, dimensions_except(samples));
  const std::size_t shown = std::min(groups.size(), most_timelines);
  std::vector<View> views;
  views.reserve(shown);
  std::optional<std::size_t> first_with_helpers; // which has something in every lane
  for (std::size_t i = 0; i < shown; ++i) {
    const Sample& run = *groups[i * groups.size() / shown].runs.front();
    views.push_back(view_of(samples, run));
    if (!first_with_helpers && run.number("driver.helper.busy_ns") > 0) {
      first_with_helpers = i;
    }
  }
  return {"Timeline", truncation_notice(shown, groups.size(), "timelines, evenly spaced") +
                          view_selector("Run", views, first_with_helpers.value_or(0))};
}

} // namespace laegis::report
