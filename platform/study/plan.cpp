#include "platform/study/plan.h"

#include "models/base/util/text.h"
#include "platform/system/result.h"

#include <fmt/format.h>

namespace laegis {

Findings compute_speedups(Plan plan) {
  Findings findings = std::move(plan.outline);
  for (std::size_t i = 0; i < findings.runs.size(); ++i) {
    const std::optional<std::size_t> baseline = plan.links.at(i).baseline;
    findings.runs[i].is_baseline = baseline == i;
    for (const std::string& axis : findings.axes) {
      if (baseline && findings.value_of(findings.runs[i], axis) !=
                          findings.value_of(findings.runs.at(*baseline), axis)) {
        findings.baseline_axes.insert(axis);
      }
    }
    const double before = baseline ? findings.runs.at(*baseline).time_ns().value_or(0) : 0;
    if (const double after = findings.runs[i].time_ns().value_or(0); before > 0 && after > 0) {
      findings.runs[i].speedup = before / after;
    }
  }
  return findings;
}

Findings findings_by_scheme(const Json& runs, const std::string& reference) {
  Plan plan;
  Findings& findings = plan.outline;
  findings.baseline = reference;
  std::optional<std::size_t> baseline;
  if (const auto found = runs.find(reference); found != runs.end()) {
    baseline = std::distance(runs.begin(), found);
  }
  for (const auto& [scheme, result] : runs.items()) {
    plan.links.push_back({"", baseline});
    findings.runs.push_back({scheme, {}, result, "", {}, findings.cases.size()});
    findings.cases.push_back({scheme});
  }
  return compute_speedups(std::move(plan));
}

std::string label_of(const Findings::Run& run) {
  std::vector<std::string> words = run.axis_values;
  if (!run.case_name.empty()) {
    words.insert(words.begin(), run.case_name);
  }
  return join(words);
}

std::string problem_of(const Findings::Run& run) {
  if (run.result.is_null()) {
    return run.error;
  }
  if (ended_as_expected(run.result)) {
    return "";
  }
  const std::string message = run.result.at("message");
  return fmt::format("{}: {}", run.result.at("status").get<std::string>(),
                     message.empty() ? "another status was expected" : message);
}

} // namespace laegis
