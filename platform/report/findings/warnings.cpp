#include "platform/report/findings/warnings.h"

#include "platform/system/unused_keys.h"

#include <fmt/format.h>

#include <set>

namespace laegis {
namespace {

using Sources = std::map<std::string, std::vector<const Findings::Run*>>; // by warning

Json setting_in(const Findings::Run& run, const std::string& key) {
  return run.result.contains("config") && run.result["config"].contains(key)
             ? run.result["config"][key]
             : Json();
}

/// Runs that are compared share keys that only some of them use, and rightly so.
void drop_if_used_elsewhere(const Findings& findings, const std::string& key,
                            std::vector<const Findings::Run*>& unaffected) {
  const std::set<const Findings::Run*> warned{unaffected.begin(), unaffected.end()};
  std::set<Json> used;
  for (const Findings::Run& run : findings.runs) {
    if (run.ok() && !warned.contains(&run) && !setting_in(run, key).is_null()) {
      used.insert(setting_in(run, key));
    }
  }
  std::erase_if(unaffected, [&](const Findings::Run* run) {
    const Json value = setting_in(*run, key);
    return value.is_null() ? !used.empty() : used.contains(value);
  });
}

Sources sources_of(const Findings& findings) {
  Sources sources;
  for (const Findings::Run& run : findings.runs) {
    if (run.result.contains("warnings")) {
      for (const Json& each : run.result["warnings"]) {
        sources[each.is_string() ? each.get<std::string>() : to_line(each)].push_back(&run);
      }
    }
  }
  std::map<std::string, std::vector<const Findings::Run*>> by_key; // whatever the reason
  for (const auto& [text, runs] : sources) {
    if (const std::optional<std::string> key = unused_key_in(text)) {
      by_key[*key].insert(by_key[*key].end(), runs.begin(), runs.end());
    }
  }
  for (auto& [key, runs] : by_key) {
    drop_if_used_elsewhere(findings, key, runs);
    std::ranges::sort(runs);
  }
  for (auto& [text, runs] : sources) {
    if (const std::optional<std::string> key = unused_key_in(text)) {
      std::erase_if(runs,
                    [&](auto* run) { return !std::ranges::binary_search(by_key[*key], run); });
    }
  }
  std::erase_if(sources, [](const auto& each) { return each.second.empty(); });
  return sources;
}

std::vector<std::string> lines_of(const Findings& findings, const Sources& sources) {
  constexpr std::size_t most = 20;
  std::vector<std::string> lines;
  for (const auto& [text, from] : sources) {
    if (lines.size() == most) {
      lines.push_back(fmt::format("{} more are in the results", sources.size() - most));
      break;
    }
    const std::string& name = from.front()->case_name;
    const bool one_case = !name.empty() && std::ranges::all_of(from, [&](const auto* run) {
      return run->case_name == name;
    });
    lines.push_back(findings.runs.size() == 1
                        ? text
                        : fmt::format("{} of {} runs{}: {}", from.size(), findings.runs.size(),
                                      one_case ? ", under " + name : "", text));
  }
  return lines;
}

bool changes_no_time(const Findings& findings, std::size_t axis) {
  std::map<std::vector<std::string>, double> times; // by all else
  return std::ranges::all_of(findings.runs, [&](const Findings::Run& run) {
    const std::optional<double> time = run.time_ns();
    if (!time || axis >= run.axis_values.size()) {
      return false;
    }
    std::vector<std::string> place = run.axis_values;
    place[axis] = run.case_name;
    return times.emplace(std::move(place), *time).first->second == *time;
  });
}

} // namespace

std::vector<std::string> warnings_of(const Findings& findings) {
  std::vector<std::string> lines = lines_of(findings, sources_of(findings));
  for (std::size_t axis = 0; axis < findings.axes.size(); ++axis) {
    if (findings.varies(axis) && changes_no_time(findings, axis)) {
      lines.push_back(fmt::format("the axis {} changed no run's time", findings.axes[axis]));
    }
  }
  return lines;
}

std::vector<std::string> unused_keys_of(const Findings& findings) {
  Sources sources = sources_of(findings);
  std::erase_if(sources, [](const auto& each) { return !unused_key_in(each.first); });
  return lines_of(findings, sources);
}

} // namespace laegis
