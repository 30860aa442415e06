#include "platform/report/charts/charts.h"
#include "platform/report/sections/sections.h"
#include "platform/report/sections/workload_menu.h"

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

Markup timeline_of(const Samples& samples, const Group& runs) {
  const auto found = std::ranges::find_if(runs.runs, has_timeline);
  if (found == runs.runs.end()) {
    return paragraph("This run has no timeline.");
  }
  const Sample& run = **found;
  const double bin_ms = milliseconds(run.number("bin_ns")).value_or(0);
  const std::string title = "Timeline of " + label_of(samples, run) +
                            (run.ok() ? "" : " (" + run.status + ")") + ", in bins of " +
                            text_of(1000 * bin_ms, Unit::microseconds);
  return figure(lane_chart(title, lanes_of(run), bin_ms, time_of(run).value_or(0)));
}

} // namespace

Section timelines(const Samples& samples) {
  const Group all = everything(samples);
  if (std::ranges::none_of(all.runs, has_timeline)) {
    return {};
  }
  const WorkloadMenu workload_menu{samples};
  const std::vector<Group>& workloads = workload_menu.workloads();
  const Dimensions of_rows =
      dimensions_except(samples, workloads.empty() ? std::nullopt : find_workloads(samples));
  const std::vector<Group> all_rows = split(samples, all, of_rows);
  const std::size_t shown =
      std::min(all_rows.size(), most_timelines / std::max<std::size_t>(workloads.size(), 1));
  std::vector<Group> rows;
  rows.reserve(shown);
  for (std::size_t i = 0; i < shown; ++i) {
    rows.push_back(all_rows[i * all_rows.size() / shown]);
  }
  // A run with helpers has something in every lane.
  const auto with_helpers = std::ranges::find_if(
      rows, [](const Group& row) { return row.runs.front()->number("driver.helper.busy_ns") > 0; });
  const std::size_t chosen = static_cast<std::size_t>(with_helpers - rows.begin()) % shown;

  Markup body = truncation_notice(shown, all_rows.size(), "rows' timelines, evenly spaced") +
                menu("run", "Run", labels_of(rows), chosen);
  for (std::size_t row = 0; row < shown; ++row) {
    Markup views = workloads.empty() ? timeline_of(samples, rows[row]) : Markup{};
    for (std::size_t i = 0; i < workloads.size(); ++i) {
      Group one = rows[row];
      std::erase_if(one.runs,
                    [&](const Sample* run) { return run->workload != workloads[i].label; });
      views +=
          view(WorkloadMenu::name, i == 0 ? std::vector<std::size_t>{0, 1} : std::vector{i + 1},
               timeline_of(samples, one));
    }
    body += view("run", {row}, views, chosen);
  }
  return {"Timeline", body};
}

} // namespace laegis::report
