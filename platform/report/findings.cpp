#include "platform/report/findings.h"

#include <fmt/format.h>

#include <map>

namespace laegis {

std::vector<std::string> Findings::warnings() const {
  constexpr std::size_t most = 20;
  std::map<std::string, std::vector<const Run*>> sources;
  for (const Run& run : runs) {
    if (run.result.contains("warnings")) {
      for (const Json& warning : run.result["warnings"]) {
        sources[warning.is_string() ? warning.get<std::string>() : to_line(warning)].push_back(
            &run);
      }
    }
  }
  std::vector<std::string> lines;
  for (const auto& [text, from] : sources) {
    if (lines.size() == most) {
      lines.push_back(fmt::format("{} more are in the results", sources.size() - most));
      break;
    }
    const std::string& name = from.front()->case_name;
    const bool one_case = !name.empty() && std::ranges::all_of(from, [&](const Run* run) {
      return run->case_name == name;
    });
    lines.push_back(runs.size() == 1 ? text
                                     : fmt::format("{} of {} runs{}: {}", from.size(), runs.size(),
                                                   one_case ? ", under " + name : "", text));
  }
  return lines;
}

} // namespace laegis
