#include "models/abi/peers.h"
#include "models/base/util/errors.h"
#include "models/base/util/text.h"
#include "platform/cli/common/summary.h"
#include "platform/cli/common/table.h"
#include "platform/cli/comparison.h"
#include "platform/report/findings/warnings.h"
#include "platform/report/prediction.h"
#include "platform/report/report.h"
#include "platform/study/parallel.h"

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>

#include <fstream>
#include <iostream>

namespace laegis::cli {
namespace {

/// Only that report has streams. A compressed one is known by its name.
bool is_report_of_gpu(const std::string& file) {
  constexpr Bytes most_read = 4_KiB;
  std::string head(most_read.value, ' ');
  std::ifstream{file}.read(head.data(), std::ssize(head));
  return normalised(head).find("strm") != std::string::npos ||
         normalised(std::filesystem::path{file}.filename().string()).find("gpu_trace") !=
             std::string::npos;
}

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
  if (is_report_of_gpu(files[0])) {
    std::swap(files[0], files[1]);
  }
  sets.insert(sets.end(), {"workload.model=nsys", "workload.api_trace=" + files[0],
                           "workload.gpu_trace=" + files[1]});
  return sets;
}

bool sets_key(const std::vector<std::string>& sets, std::string_view key) {
  return std::ranges::any_of(sets, [&](const std::string& set) {
    return normalised(set.substr(0, set.find('='))) == key;
  });
}

bool has_answer(const Json& runs) {
  return runs.contains("plain") && runs.contains("baseline") &&
         std::all_of(runs.begin(), runs.end(), [](const Json& run) {
           return run.at("status") == "ok" &&
                  run.value("figures", Json{}).contains("copy_calls_ns");
         });
}

/// Replays the program under CC once more for each change that could be made to it.
Json tested_advice(const std::vector<std::string>& sets, const Json& secure) {
  std::vector<std::string> changes;
  boost::split(changes, secure["figures"].value("possible_changes", ""), boost::is_any_of(", "));
  std::erase(changes, "");
  std::vector<Setup> setups;
  for (const std::string& change : changes) {
    std::vector<std::string> changed = sets;
    changed.push_back("workload.change=" + change);
    setups.push_back(Scenario{"", changed}.resolve_each({"baseline"}).front());
  }
  const std::vector<Json> results = run_all(setups);
  Json advice = Json::object();
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (results[i].at("status") != "ok") {
      std::cerr << "warning: the replay with " << changes[i] << " failed, and gives no advice\n";
      continue;
    }
    advice[changes[i]] = {{"time_ns", results[i].at("time_ns")},
                          {"changed", results[i].at("figures").at("changed")}};
  }
  return advice;
}

/// What gives the profile the GPUs that it needs, unless it has them or the user has chosen.
std::vector<std::string> settings_of_gpus(const std::vector<std::string>& sets, const Json& run) {
  const Count needed = run.value("figures", Json::object()).value("gpus_needed", Count{1});
  if (needed == 1 || sets_key(sets, "gpu.count")) {
    return {};
  }
  std::vector more{"gpu.count=" + std::to_string(std::min<Count>(needed, peer::most_gpus))};
  if (!sets_key(sets, "peer.model") && run.at("config").at("peer.model") == "staged") {
    more.emplace_back("peer.model=nvlink"); // Hopper's one mode for several GPUs under CC
  }
  return more;
}

std::string text_of(const laegis::report::Prediction& prediction) {
  std::string text = prediction.answer + "\n\n";
  for (const auto& part : prediction.parts) {
    text +=
        part.lead + '\n' + table({part.rows.begin() + 1, part.rows.end()}, part.alignment) + '\n';
  }
  return text + prediction.trust + '\n';
}

} // namespace

ExitStatus predict(const Arguments& arguments) {
  std::vector<std::string> sets = settings_for(arguments.subjects);
  // The user's own settings win.
  std::erase_if(sets, [&](const std::string& set) {
    return sets_key(arguments.sets, set.substr(0, set.find('=')));
  });
  sets.insert(sets.end(), arguments.sets.begin(), arguments.sets.end());
  std::optional<Scenario> scenario{std::in_place, "", sets};
  std::optional<Comparison> made{std::in_place, arguments, *scenario};
  std::vector<Json> results = run_all(made->setups);
  if (const std::vector more = settings_of_gpus(sets, results.front()); !more.empty()) {
    std::cerr << "note: the profile has several GPUs, and is replayed with " << join(more) << '\n';
    sets.insert(sets.end(), more.begin(), more.end());
    made.reset();
    results = run_all(made.emplace(arguments, scenario.emplace("", sets)).setups);
  }
  Comparison& comparison = *made;
  comparison.take(results);
  comparison.findings.title = std::filesystem::path{arguments.subjects.front()}.filename().string();
  if (!has_answer(comparison.document["runs"])) {
    if (!comparison.document["runs"].contains("plain") ||
        !comparison.document["runs"].contains("baseline")) {
      std::cerr << "note: a prediction needs plain and baseline among --schemes\n";
    }
    for (const std::string& warning : warnings_of(comparison.findings)) {
      std::cerr << "warning: " << warning << '\n';
    }
    return comparison.finish([&] { return html_report(comparison.findings); },
                             summarise(comparison.document, comparison.setups));
  }

  Json advice = sets_key(sets, "workload.change")
                    ? Json::object()
                    : tested_advice(sets, comparison.document["runs"]["baseline"]);
  comparison.document["advice"] = std::move(advice);
  const laegis::report::Prediction prediction{comparison.document, comparison.findings};
  for (const std::string& warning : prediction.warnings) {
    std::cerr << "warning: " << warning << '\n';
  }
  return comparison.finish([&] { return prediction.page(comparison.findings); },
                           text_of(prediction));
}

} // namespace laegis::cli
