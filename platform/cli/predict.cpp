#include "models/base/util/errors.h"
#include "models/base/util/text.h"
#include "platform/cli/common/summary.h"
#include "platform/cli/common/table.h"
#include "platform/cli/comparison.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace laegis::cli {
namespace {

std::vector<std::string> settings_for(std::vector<std::string> files) {
  std::vector<std::string> sets{"preset=h100", "data=timing"};
  if (files.size() == 1) {
    sets.insert(sets.end(), {"workload.model=profile", "workload.trace=" + files[0]});
    return sets;
  }
  if (files.size() != 2) {
    throw InputError("expected: laegis predict PROFILE, which is a .sqlite, .json or .json.gz "
                     "file, or the CSV reports of the calls and of the GPU's work");
  }
  const auto is_of_calls = [](const std::string& file) {
    return normalised(std::filesystem::path{file}.filename().string()).find("api") !=
           std::string::npos;
  };
  if (is_of_calls(files[1]) && !is_of_calls(files[0])) {
    std::swap(files[0], files[1]);
  }
  sets.insert(sets.end(), {"workload.model=nsys", "workload.api_trace=" + files[0],
                           "workload.gpu_trace=" + files[1]});
  return sets;
}

double ms_of(const Json& ns) { return ns.get<double>() / 1e6; }

std::string payers(const Json& plain, const Json& secure) {
  std::vector<Row> rows;
  for (const auto& [name, figure] : {std::pair{"copy calls", "copy_calls_ns"},
                                     {"launch calls", "launch_calls_ns"},
                                     {"allocations, estimated", "estimated_allocation_cost_ns"},
                                     {"event records, estimated", "estimated_event_cost_ns"},
                                     {"creating the context, once", "context_creation_ns"}}) {
    const double added = ms_of(secure["figures"].at(figure)) - ms_of(plain["figures"].at(figure));
    if (std::abs(added) >= 0.0005) {
      rows.push_back({name, fmt::format("{:+.3f} ms", added)});
    }
  }
  return "What CC adds to the host's calls, waits included. The GPU's work may hide some of it:\n" +
         table(rows, "lr");
}

std::string remedies(const Json& runs, const std::vector<Setup>& setups) {
  const double secure = ms_of(runs["baseline"].at("time_ns"));
  const double added = secure - ms_of(runs["plain"].at("time_ns"));
  std::vector<Row> rows;
  for (const Setup& setup : setups) {
    if (const std::string& name = setup.scheme.name;
        name != "plain" && name != "baseline" && added > 0) {
      const double time = ms_of(runs[name].at("time_ns"));
      rows.push_back({name, fmt::format("{:.3f} ms", time),
                      fmt::format("{}%", std::lround(100 * (secure - time) / added)),
                      setup.scheme.description});
    }
  }
  return rows.empty()
             ? ""
             : "\nHow much of the added time each design wins back:\n" + table(rows, "lrrl");
}

std::string prediction(const Json& comparison, const std::vector<Setup>& setups) {
  const Json& runs = comparison.at("runs");
  if (!runs.contains("plain") || !runs.contains("baseline") ||
      std::any_of(runs.begin(), runs.end(),
                  [](const Json& run) { return run.at("status") != "ok"; })) {
    return summarise(comparison, setups);
  }
  const Json& plain = runs["plain"];
  const double without = ms_of(plain.at("time_ns"));
  const double with = ms_of(runs["baseline"].at("time_ns"));
  return fmt::format(
      "The GPU's work takes {:.3f} ms without CC, and {:.3f} ms with it on an H100: {:.2f} times "
      "as long.\n\n{}{}\n"
      "Without CC the replay is {:+.2f}% from the profile's own time. The costs of CC come from "
      "one\n"
      "machine, and have been checked on three small programs; see the manual's nsight.md.\n",
      without, with, with / without, payers(plain, runs["baseline"]), remedies(runs, setups),
      plain["figures"].value("plain_error_percent", 0.0));
}

} // namespace

ExitStatus predict(const Arguments& arguments) {
  std::vector<std::string> sets = settings_for(arguments.subjects);
  // The user's own settings win.
  std::erase_if(sets, [&](const std::string& set) {
    return std::ranges::any_of(arguments.sets, [&](const std::string& own) {
      return own.starts_with(set.substr(0, set.find('=') + 1));
    });
  });
  sets.insert(sets.end(), arguments.sets.begin(), arguments.sets.end());
  return compare_schemes(arguments, Scenario{"", sets}, prediction);
}

} // namespace laegis::cli
