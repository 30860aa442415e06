#include "models/base/util/text.h"
#include "platform/report/sections/quantity.h"
#include "platform/report/sections/sections.h"
#include "platform/scenario/loading.h"

#include <algorithm>

namespace laegis::report {
namespace {

struct Threat {
  const char* heading;
  const char* promise;
};

constexpr std::array threats{Threat{"Against reading the link", "promises.confidentiality"},
                             Threat{"Against altering the link", "promises.link_integrity"},
                             Threat{"Against forged commands", "promises.sealed_commands"},
                             Threat{"Against reading HBM", "promises.hbm_confidentiality"},
                             Threat{"Against altering HBM", "promises.hbm_integrity"}};

constexpr std::string_view in_some_runs = "in some runs";

std::string verdict(const Group& group, const Threat& threat) {
  std::set<double> promised;
  for (const Sample* run : group.runs) {
    if (const OptionalValue promise = run->number(threat.promise)) {
      promised.insert(*promise);
    }
  }
  if (promised.size() != 1) {
    return promised.empty() ? text_of({}, Unit::count) : std::string{in_some_runs};
  }
  return promised.contains(1) ? "protected" : "exposed";
}

/// An earlier release's sweep did not keep them.
std::string description_of(const Findings& findings, const std::string& scheme) {
  if (findings.schemes.contains(scheme)) {
    return findings.schemes.at(scheme);
  }
  return std::ranges::count(shipped_names(ShippedCategory::schemes), scheme) > 0
             ? load_shipped(ShippedCategory::schemes, scheme).description
             : "";
}

} // namespace

Section schemes(const Findings& findings, const Samples& samples) {
  Cells names;
  std::map<std::string, Cells> cases;
  for (const Sample& run : samples.all) {
    const std::string name = text_in(member(member(run.source->result, "config"), "scheme"));
    if (name.empty() || (!cases.contains(name) && names.size() == most_rows)) {
      continue;
    }
    if (!cases.contains(name)) {
      names.push_back(name);
    }
    Cells& users = cases[name];
    const std::string& user = run.source->case_name;
    if (!user.empty() && user != name && users.size() < most_rows &&
        std::ranges::count(users, user) == 0) {
      users.push_back(user);
    }
  }
  const bool has_cases =
      std::ranges::any_of(cases, [](const auto& each) { return !each.second.empty(); });
  std::vector<Cells> rows{{"Scheme", "What it is", "Cases"}};
  for (const std::string& name : names) {
    rows.push_back({name, description_of(findings, name), join(cases[name], "; ")});
  }
  for (Cells& row : rows) {
    row.resize(has_cases ? 3 : 2);
  }
  return {names.size() == 1 ? "The scheme" : "The schemes",
          names.empty() ? Markup{} : table(rows, 3)};
}

Section protection(const Samples& samples) {
  const Group all = everything(samples);
  if (std::ranges::none_of(
          threats, [&](const Threat& threat) { return verdict(all, threat) == in_some_runs; })) {
    return {};
  }
  std::vector<Group> groups = split_into_rows(samples, all);
  const std::size_t total = truncate(groups, most_rows);
  std::vector<Cells> rows{{"Case"}};
  for (const Threat& threat : threats) {
    rows.front().emplace_back(threat.heading);
  }
  rows.front().push_back(
      qualified(find_workloads(samples) ? "Geomean speedup" : "Speedup", samples));
  for (const Group& group : groups) {
    Cells& row = rows.emplace_back(Cells{group.label});
    for (const Threat& threat : threats) {
      row.push_back(verdict(group, threat));
    }
    row.push_back(text_of(group.geomean(&Sample::speedup), Unit::ratio));
  }
  return {"Protection", paragraph("These are the promises that the runs made, and were held to.") +
                            truncation_notice(groups.size(), total, "cases") +
                            table(rows, 1 + threats.size())};
}

} // namespace laegis::report
