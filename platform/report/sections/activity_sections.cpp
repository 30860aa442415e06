#include "platform/report/charts/charts.h"
#include "platform/report/sections/quantity.h"
#include "platform/report/sections/sections.h"
#include "platform/report/sections/workload_menu.h"

#include <fmt/format.h>

#include <algorithm>

namespace laegis::report {
namespace {

/// With more rows than this, workloads are averaged.
constexpr std::size_t comfortable_rows = 36;

/// A number of the result, as one part of a bar.
struct Part {
  const char* key;
  const char* name;
  std::string_view colour;
};
using Parts = std::vector<Part>;

const Parts headings{{"kernel", "kernel", colour::blue},
                     {"fault_handling", "fault handling", colour::orange},
                     {"relay", "fault relay", colour::wine},
                     {"link", "link", colour::green},
                     {"cpu_crypto", "CPU encryption", colour::red},
                     {"gpu_crypto", "GPU decryption", colour::sky},
                     {"iv_access", "IV access", colour::indigo},
                     {"launch", "launch", colour::pink},
                     {"allocation", "allocation", colour::yellow},
                     {"host", "host", colour::grey},
                     {"other", "other", colour::silver}};
const Parts exposed{{"four_parts.exposed_copies_ns", "copies, not overlapped", colour::green},
                    {"four_parts.launch_ns", "launch and queuing", colour::pink},
                    {"four_parts.exposed_execution_ns", "execution, not overlapped", colour::blue},
                    {"four_parts.other_ns", "other", colour::silver}};
const Parts states{{"driver.active_ns", "active", colour::blue},
                   {"driver.false_idle_ns", "false idle", colour::orange},
                   {"driver.true_idle_ns", "true idle", colour::silver}};
const Parts phases{{"driver.phase.fetch_ns", "fetch", colour::sky},
                   {"driver.phase.prepare_ns", "prepare", colour::orange},
                   {"driver.phase.evict_ns", "evict", colour::red},
                   {"driver.phase.transfer_ns", "transfer", colour::blue},
                   {"driver.phase.replay_ns", "replay", colour::green}};
const Parts preencryption_outcomes{{"driver.preencrypted_used", "used", colour::blue},
                                   {"driver.preencrypted_wasted", "wasted", colour::red}};

/// Rows that are drawn together.
struct Panel {
  std::string caption; // what follows each chart's title
  std::vector<Group> rows;
};

OptionalValue sum_of(const Sample& run, const Parts& parts) {
  OptionalValue sum;
  for (const Part& part : parts) {
    if (const OptionalValue value = run.number(part.key)) {
      sum = sum.value_or(0) + *value;
    }
  }
  return sum;
}

OptionalValue quotient(OptionalValue dividend, OptionalValue divisor, double factor) {
  return dividend && divisor > 0 ? OptionalValue{factor * *dividend / *divisor} : std::nullopt;
}

OptionalValue in_unit(const Sample& run, const Part& part, const Parts& parts, Unit unit) {
  const OptionalValue value = run.number(part.key);
  switch (unit) {
  case Unit::percent: return quotient(value, sum_of(run, parts), 100);
  case Unit::milliseconds: return milliseconds(value);
  default: return value;
  }
}

/// Fills `chart` with the parts that any row has some of. Empty if there are none.
Markup stacked(Chart chart, const Panel& panel, const Parts& parts,
               const std::vector<BarMarks>& marks = {}) {
  chart.title += panel.caption;
  chart.categories = labels_of(panel.rows);
  for (const Part& part : parts) {
    Series series{part.name, part.colour};
    for (const Group& row : panel.rows) {
      series.values.push_back(
          row.mean([&](const Sample& run) { return in_unit(run, part, parts, chart.unit); }));
    }
    if (std::ranges::any_of(series.values, [](OptionalValue value) { return value > 0; })) {
      chart.series.push_back(std::move(series));
    }
  }
  return chart.series.empty() ? Markup{} : figure(bar_chart(chart, marks));
}

Markup breakdown_of(const Panel& panel) {
  std::vector<Cells> cells{{"Run"}};
  for (const Part& part : headings) {
    cells.front().emplace_back(part.name);
  }
  for (const Group& row : panel.rows) {
    Cells& line = cells.emplace_back(Cells{row.label});
    for (const Part& part : headings) {
      const OptionalValue time = milliseconds(row.mean(part.key));
      line.push_back(time > 0 ? fmt::format("{:.3f}", *time) : text_of({}, Unit::milliseconds));
    }
  }
  const Markup chart = stacked(
      {"What the run was waiting for", "simulated time (ms)", Unit::milliseconds}, panel, headings);
  return chart.empty() ? chart
                       : chart + collapsible("The same as a table, in milliseconds", table(cells));
}

Markup copy_launch_of(const Panel& all) {
  Panel panel = all;
  std::erase_if(panel.rows, [](const Group& row) { return !(row.mean("runtime.copies") > 0); });
  std::vector<Cells> cells{
      {"Run", "Copies", "α", "Launch and queuing", "Execution", "β", "Other", "Kernel to launch"}};
  for (const Group& row : panel.rows) {
    const auto mean = [&](const std::string& key) { return row.mean("four_parts." + key); };
    const auto time = [&](const char* key) {
      return text_of(milliseconds(mean(key)), Unit::milliseconds);
    };
    const auto share = [&](const char* key) {
      return text_of(quotient(mean(key), 1, 100), Unit::percent);
    };
    cells.push_back({row.label, time("copies_ns"), share("alpha"), time("launch_ns"),
                     time("execution_ns"), share("beta"), time("other_ns"),
                     text_of(mean("klr"), Unit::ratio)});
  }
  const Markup chart =
      stacked({"The four parts", "simulated time (ms)", Unit::milliseconds}, panel, exposed);
  return chart.empty() ? chart : chart + table(cells);
}

Markup batches_of(const Panel& panel) {
  std::vector<BarMarks> marks;
  std::vector<Cells> cells{{"Run", "Batches", "Batch handling", "Per batch", "Cipher's share",
                            "Helper time", "Pre-encrypted, used", "Wasted"}};
  for (const Group& row : panel.rows) {
    const OptionalValue batches = row.mean("driver.batches");
    const OptionalValue handling = row.mean([](const Sample& run) { return sum_of(run, phases); });
    // The breakdown does not add up what several drivers do at once.
    const bool is_one_driver =
        std::ranges::all_of(row.runs, [](const Sample* run) { return run->drivers <= 1; });
    const OptionalValue cipher =
        is_one_driver ? quotient(row.mean("cpu_crypto"), handling, 100) : std::nullopt;
    marks.push_back({.note = (batches ? " · " + text_of(batches, Unit::count) + " batches" : "") +
                             (cipher ? " · cipher " + text_of(cipher, Unit::percent) : "")});
    cells.push_back({row.label, text_of(batches, Unit::count),
                     text_of(milliseconds(handling), Unit::milliseconds),
                     text_of(quotient(handling, batches, 1e-3), Unit::microseconds),
                     text_of(cipher, Unit::percent),
                     text_of(milliseconds(row.mean("driver.helper.busy_ns")), Unit::milliseconds),
                     text_of(row.mean(preencryption_outcomes[0].key), Unit::count),
                     text_of(row.mean(preencryption_outcomes[1].key), Unit::count)});
  }
  const Markup chart =
      stacked({"Phases of batch handling", "simulated time (ms)", Unit::milliseconds}, panel,
              phases, marks);
  return chart.empty() ? chart : chart + table(cells);
}

Markup preencryption_of(Panel panel) {
  std::erase_if(panel.rows, [](const Group& row) {
    return !(row.mean([](const Sample& run) { return sum_of(run, preencryption_outcomes); }) > 0);
  });
  std::vector<BarMarks> marks;
  for (const Group& row : panel.rows) {
    const OptionalValue busy = milliseconds(row.mean("driver.helper.busy_ns"));
    marks.push_back({.note = busy ? " · helpers busy " + text_of(busy, Unit::milliseconds) : ""});
  }
  return stacked({"Pages encrypted ahead of need", "pages of 4 KiB", Unit::count}, panel,
                 preencryption_outcomes, marks);
}

Markup activity_of(const Panel& panel) {
  return stacked({"The service thread's time", "share of the run (%)", Unit::percent}, panel,
                 states) +
         batches_of(panel) + preencryption_of(panel);
}

Markup in_panels(const Samples& samples, std::string_view introduction,
                 Markup (*draw)(const Panel&)) {
  const auto draw_some = [&](Panel panel) {
    const std::size_t all_rows = truncate(panel.rows, most_rows);
    const Markup drawn = draw(panel);
    return drawn.empty() ? drawn : truncation_notice(panel.rows.size(), all_rows, "rows") + drawn;
  };
  const WorkloadMenu menu{samples};
  const Group all = everything(samples);
  Panel first{"", split(samples, all, dimensions_except(samples))};
  if (!menu.workloads().empty() && first.rows.size() > comfortable_rows) {
    first = {qualified(", mean over the workloads", samples), split_into_rows(samples, all)};
  }
  const Markup views = menu.views(draw_some(first), [&](const Group& workload) {
    return draw_some({": " + workload.label, split_into_rows(samples, workload)});
  });
  return views.empty() ? views : paragraph(introduction) + views;
}

} // namespace

std::string name_of_heading(const std::string& key) {
  const auto found =
      std::ranges::find_if(headings, [&](const Part& part) { return part.key == key; });
  return found != headings.end() ? found->name : key;
}

Section time_breakdown(const Samples& samples) {
  return {"Time breakdown",
          in_panels(samples,
                    "Each instant of the measured region counts once, for what the run was waiting "
                    "for. Work that is hidden behind other work does not show.",
                    breakdown_of)};
}

Section copy_launch_breakdown(const Samples& samples) {
  return {"Copies and launches",
          in_panels(samples,
                    "The time is (1 − α) copies + launch and queuing + (1 − β) execution + other. "
                    "α is the share of the copies that overlaps launches or kernels, and β the "
                    "share of the execution that overlaps launches.",
                    copy_launch_of)};
}

Section driver_activity(const Samples& samples) {
  return {"Driver activity",
          in_panels(samples,
                    "The service thread is in true idle while it sleeps between fault batches, in "
                    "false idle while it fetches and prepares one, and active while it evicts, "
                    "transfers and replays. The cipher's share is the time that the run waited for "
                    "CPU encryption, over the time of batch handling.",
                    activity_of)};
}

} // namespace laegis::report
