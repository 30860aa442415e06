#include "platform/report/sections.h"

#include <algorithm>

namespace laegis::report {
namespace {

struct Threat {
  const char* heading;
  const char* promise;
};

constexpr std::array threats{Threat{"Data read on the link", "promises.confidentiality"},
                             Threat{"Data altered on the link", "promises.link_integrity"},
                             Threat{"Commands forged", "promises.sealed_commands"},
                             Threat{"HBM read", "promises.hbm_confidentiality"},
                             Threat{"HBM altered", "promises.hbm_integrity"}};

std::string verdict(OptionalValue share_of_runs) {
  if (!share_of_runs) {
    return text_of({}, Unit::count);
  }
  return *share_of_runs == 1 ? "yes" : *share_of_runs == 0 ? "no" : "in some runs";
}

} // namespace

Section protection(const Samples& samples) {
  const Group all = everything(samples);
  if (std::ranges::none_of(threats, [&](const Threat& threat) {
        const OptionalValue share = all.mean(threat.promise);
        return share > 0 && share < 1;
      })) {
    return {};
  }
  std::vector<Group> groups =
      split(samples, all, dimensions_except(samples, find_workloads(samples)));
  const std::size_t total = truncate(groups, most_rows);
  std::vector<Cells> rows{{"Case"}};
  for (const Threat& threat : threats) {
    rows.front().emplace_back(threat.heading);
  }
  rows.front().emplace_back("Geomean speedup");
  for (const Group& group : groups) {
    Cells& row = rows.emplace_back(Cells{group.label});
    for (const Threat& threat : threats) {
      row.push_back(verdict(group.mean(threat.promise)));
    }
    row.push_back(text_of(group.geomean(&Sample::speedup), Unit::ratio));
  }
  return {"What each protects against",
          paragraph("These are the promises that the runs made, and were held to.") +
              truncation_notice(groups.size(), total, "cases") + table(rows, 1 + threats.size())};
}

} // namespace laegis::report
