#include "models/base/util/errors.h"
#include "platform/cli/outputs.h"
#include "platform/cli/repeat.h"
#include "platform/cli/summary.h"
#include "platform/record/log/log_filter.h"
#include "platform/report/report.h"
#include "platform/scenario/plugins.h"
#include "platform/study/plan.h"

#include <boost/algorithm/string/split.hpp>
#include <nlohmann/json.hpp>

#include <iostream>

namespace laegis::cli {
namespace {

void print_notes(const Setup& setup) {
  for (const std::string& note : setup.config.notes()) {
    std::cerr << "note (" << setup.scheme.name << "): " << note << '\n';
  }
}

/// Empty if the option was not given. An error from `parse` gets the option's name.
template <class Parse>
auto parse_option(const Arguments& arguments, const std::string& option, Parse parse)
    -> std::optional<decltype(parse(option))> {
  const auto given = arguments.options.find(option);
  if (given == arguments.options.end()) {
    return std::nullopt;
  }
  try {
    return parse(given->second);
  } catch (const InputError& error) {
    throw InputError("--" + option + ": " + error.what());
  }
}

std::optional<LogFilter> log_of(const Arguments& arguments) {
  return parse_option(arguments, "log", [](const std::string& spec) {
    return LogFilter{spec,
                     loaded_plugins().empty() ? LogFilter::Names::ours : LogFilter::Names::any};
  });
}

std::optional<Time> dump_time_of(const Arguments& arguments) {
  return parse_option(arguments, "dump-at", [&](const std::string& time) {
    if (!arguments.options.contains("dump")) {
      throw InputError("it needs --dump FILE");
    }
    return Time{static_cast<Time::rep>(parse_value(Kind::time, time).number)};
  });
}

std::vector<std::string> schemes_of(const Arguments& arguments) {
  const auto given = arguments.options.find("schemes");
  if (given == arguments.options.end()) {
    return {"plain", "ideal", "baseline", "laegis-ifn"};
  }
  std::vector<std::string> schemes;
  boost::split(schemes, given->second, [](char letter) { return letter == ','; });
  return schemes;
}

/// A case for each scheme of `runs`, with speedups over `reference` unless that is empty.
Findings findings_of(const Arguments& arguments, const Scenario& scenario, const Json& runs,
                     const std::string& reference) {
  Plan plan;
  Findings& findings = plan.outline;
  findings.title = arguments.subject.empty()
                       ? runs.front().at("config").at("workload.model").get<std::string>()
                       : std::filesystem::path{arguments.subject}.stem().string();
  findings.description = scenario.description();
  findings.baseline = reference;
  std::optional<std::size_t> baseline;
  if (const auto found = runs.find(reference); found != runs.end()) {
    baseline = std::distance(runs.begin(), found);
  }
  for (const auto& [scheme, result] : runs.items()) {
    plan.links.push_back({"", baseline, findings.cases.size()});
    findings.cases.emplace_back().name = scheme;
    findings.runs.push_back({scheme, {}, result, "", {}});
  }
  return compute_speedups(std::move(plan));
}

} // namespace

ExitStatus run(const Arguments& arguments) {
  const Scenario scenario{arguments.subject, arguments.sets};
  const Setup setup = scenario.resolve();
  const std::optional<LogFilter> log = log_of(arguments);
  const std::optional<Time> dump_at = dump_time_of(arguments);
  Outputs outputs{arguments, {"json", "html", "trace", "batches", "capture", "vcd", "dump"}};
  print_notes(setup);
  if (!scenario.earlier_result().empty() && arguments.sets.empty()) {
    print_missing_keys(setup.config, std::cerr);
  }

  const Json result = run_in_this_process(setup, {.trace = outputs["trace"],
                                                  .batches = outputs["batches"],
                                                  .capture = outputs["capture"],
                                                  .vcd = outputs["vcd"],
                                                  .dump = outputs["dump"],
                                                  .dump_at = dump_at,
                                                  .log = log ? &*log : nullptr,
                                                  .progress = true,
                                                  .warnings = true});
  if (std::ostream* json = outputs["json"]) {
    *json << to_text(result);
  }
  if (std::ostream* html = outputs["html"]) {
    *html << html_report(findings_of(arguments, scenario, {{setup.scheme.name, result}}, ""));
  }
  outputs.commit();

  outputs.summary_stream() << summarise(result);
  bool repeated = true;
  if (!scenario.earlier_result().empty()) {
    repeated =
        report_repeat(json_from(scenario.earlier_result()), result, outputs.summary_stream()) ||
        !arguments.sets.empty();
  }
  return ended_as_expected(result) && repeated ? as_expected : not_as_expected;
}

ExitStatus compare(const Arguments& arguments) {
  const Scenario scenario{arguments.subject, arguments.sets};
  const std::vector<Setup> setups = scenario.resolve_each(schemes_of(arguments));
  Outputs outputs{arguments, {"json", "html"}};

  Json runs;
  bool expected = true;
  for (const Setup& setup : setups) {
    print_notes(setup);
    const Json& result = runs[setup.scheme.name] = run_in_child_process(setup, true);
    expected = ended_as_expected(result) && expected;
  }
  const Json comparison{
      {"reference", runs.contains("baseline") ? "baseline" : setups.front().scheme.name},
      {"runs", runs}};
  if (std::ostream* json = outputs["json"]) {
    *json << to_text(comparison);
  }
  if (std::ostream* html = outputs["html"]) {
    *html << html_report(findings_of(arguments, scenario, runs, comparison["reference"]));
  }
  outputs.commit();
  outputs.summary_stream() << summarise(comparison, setups);
  return expected ? as_expected : not_as_expected;
}

} // namespace laegis::cli
