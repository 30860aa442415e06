#include "platform/report/prediction.h"

#include "models/base/util/text.h"
#include "platform/report/findings/warnings.h"
#include "platform/report/sections/sections.h"
#include "platform/system/unused_keys.h"

#include <boost/algorithm/string/finder.hpp>
#include <boost/algorithm/string/iter_find.hpp>
#include <fmt/format.h>

namespace laegis::report {
namespace {

double ms_of(const Json& ns) { return ns.get<double>() / 1e6; }

Prediction::Part payers(const Json& plain, const Json& secure) {
  Prediction::Part part{"What pays",
                        "What CC adds to the whole run. A call's time includes its waits:",
                        {{"Calls", "Added"}},
                        "lr"};
  const auto added_to = [&](const char* figure) {
    return ms_of(secure["figures"].at(figure)) - ms_of(plain["figures"].at(figure));
  };
  const auto add_row = [&](const char* name, double added) {
    if (std::abs(added) >= 0.0005) {
      part.rows.push_back({name, fmt::format("{:+.3f} ms", added)});
    }
  };
  double rest = added_to("whole_run_ns");
  for (const auto& [name, figure] : {std::pair{"copy calls", "copy_calls_ns"},
                                     {"launch calls", "launch_calls_ns"},
                                     {"allocations, estimated", "estimated_allocation_cost_ns"},
                                     {"event records, estimated", "estimated_event_cost_ns"},
                                     {"creating the context, once", "context_creation_ns"}}) {
    add_row(name, added_to(figure));
    rest -= added_to(figure);
  }
  add_row(rest < 0 ? "shorter waits for the GPU" : "longer waits for the GPU", rest);
  return part;
}

Prediction::Part dearest_calls(const Json& secure) {
  Prediction::Part part{"The dearest calls", "The dearest calls:", {{"Calls", "Added"}}, "lr"};
  const std::string text = secure["figures"].value("dearest_calls", "");
  std::vector<std::string> items;
  boost::iter_split(items, text, boost::first_finder("; "));
  for (const std::string& item : items) {
    if (const std::size_t colon = item.rfind(": "); colon != std::string::npos) {
      part.rows.push_back({item.substr(0, colon), item.substr(colon + 2)});
    }
  }
  return part;
}

Prediction::Part designs(const Json& runs, const Findings& findings) {
  Prediction::Part part{"What a design would win back",
                        "How much of the added time each design wins back:",
                        {{"Scheme", "Time", "Won back", "What it is"}},
                        "lrrl"};
  const double secure = ms_of(runs["baseline"].at("time_ns"));
  const double added = secure - ms_of(runs["plain"].at("time_ns"));
  for (const auto& [name, run] : runs.items()) {
    if (name != "plain" && name != "baseline" && added > 0) {
      const double time = ms_of(run.at("time_ns"));
      part.rows.push_back({name, fmt::format("{:.3f} ms", time),
                           fmt::format("{}%", std::lround(100 * (secure - time) / added)),
                           findings.schemes.at(name)});
    }
  }
  return part;
}

Prediction::Part advice(const Json& tried, double secure) {
  constexpr double least_percent = 1;
  static const std::map<std::string, std::string> actions{
      {"pin-buffers", "pin these buffers"},
      {"fuse-launches", "fuse these kernels with those before"},
      {"use-graphs", "launch these from graphs"},
      {"idle-stream", "move these uploads to an idle stream"}};
  Prediction::Part part{
      "What you could change",
      "Changes to the program, each replayed alone under CC. Whether it can be made is yours to "
      "judge:",
      {{"Change", "Time", "Saves", "Calls"}},
      "lrrl"};
  std::multimap<double, Cells> by_time;
  for (const auto& [change, outcome] : tried.items()) {
    const double time = ms_of(outcome.at("time_ns"));
    const double percent = 100 * (secure - time) / secure;
    by_time.emplace(time, Cells{actions.at(change), fmt::format("{:.3f} ms", time),
                                percent >= least_percent ? fmt::format("{:.0f}%", percent)
                                : percent > 0            ? "under 1%"
                                                         : "nothing",
                                outcome.at("changed")});
  }
  for (const auto& [time, row] : by_time) {
    part.rows.push_back(row);
  }
  return part;
}

} // namespace

Prediction::Prediction(const Json& comparison, const Findings& findings) {
  const Json& runs = comparison.at("runs");
  const Json& plain = runs.at("plain");
  const Json& secure = runs.at("baseline");
  const double without = ms_of(plain.at("time_ns"));
  const double with = ms_of(secure.at("time_ns"));
  const std::string preset = secure.at("config").at("preset");
  answer = fmt::format("The GPU's work takes {:.3f} ms without CC, and {:.3f} ms with it on {}: "
                       "{:.2f} times as long.",
                       without, with, preset == "h100" ? "an H100" : preset, with / without);
  parts = {payers(plain, secure), dearest_calls(secure), designs(runs, findings),
           advice(comparison.at("advice"), with)};
  std::erase_if(parts, [](const Part& part) { return part.rows.size() == 1; });
  if (plain["figures"].contains("plain_error_percent")) {
    trust = fmt::format("Without CC the replay is {:+.2f}% from the profile's own time.\n",
                        plain["figures"]["plain_error_percent"].get<double>());
  }
  const std::string gpu = plain["figures"].value("traced_gpu", "");
  if (!gpu.empty() && gpu.find("H100") == std::string::npos) {
    trust += "Kernels keep the times that they had on the " + shortened(gpu, 60) + ".\n";
  }
  trust += "The costs of CC come from one machine, and have been checked on three small programs,\n"
           "none of them PyTorch's; see the manual's nsight.md.";
  for (const Json& run : runs) {
    for (const Json& warning : run.value("warnings", Json::array())) {
      if (!unused_key_in(warning) &&
          std::ranges::find(warnings, warning.get<std::string>()) == warnings.end()) {
        warnings.push_back(warning);
      }
    }
  }
}

std::string Prediction::page(const Findings& findings) const {
  const Samples samples{findings};
  Markup doubts = paragraph(trust);
  for (const Cells& group : {warnings, unused_keys_of(findings)}) {
    for (const std::string& warning : group) {
      doubts += notice("Warning: " + warning);
    }
  }
  std::vector<Section> sections;
  for (const Part& part : parts) {
    // A table's numbers come last.
    std::vector<Cells> rows = part.rows;
    const bool ends_in_text = part.alignment.ends_with('l');
    for (Cells& row : rows) {
      std::rotate(row.begin() + 1, row.end() - (ends_in_text ? 1 : 0), row.end());
    }
    sections.push_back({part.heading, paragraph(part.lead) + table(rows, ends_in_text ? 2 : 1)});
  }
  sections.insert(sections.end(), {{"How far to trust it", doubts},
                                   copy_launch_breakdown(samples),
                                   figures(samples),
                                   parameters(samples)});
  return html_of({"What CC would cost " + findings.title,
                  "",
                  answer,
                  {},
                  sections,
                  "All times are simulated. Results of laegis " + join(samples.versions) + "."});
}

} // namespace laegis::report
