#include "platform/cli/commands.h"
#include "platform/cli/common/options.h"
#include "platform/cli/common/outputs.h"
#include "platform/cli/common/summary.h"
#include "platform/cli/comparison.h"
#include "platform/cli/repeat.h"
#include "platform/record/log/log_filter.h"
#include "platform/report/findings/warnings.h"
#include "platform/report/report.h"
#include "platform/scenario/plugins.h"
#include "platform/study/plan.h"

#include <nlohmann/json.hpp>

#include <iostream>

namespace laegis::cli {
namespace {

void print_notes(const Setup& setup) {
  for (const std::string& note : setup.config.notes()) {
    std::cerr << "note (" << setup.scheme.name << "): " << note << '\n';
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

Findings findings_of(const Arguments& arguments, const Scenario& scenario,
                     const std::vector<Setup>& setups, const Json& runs,
                     const std::string& reference) {
  Findings findings = findings_by_scheme(runs, reference);
  findings.title = title_of(arguments, runs.front().at("config").at("workload.model"));
  findings.description = scenario.description();
  for (const Setup& setup : setups) {
    findings.schemes[setup.scheme.name] = setup.scheme.description;
  }
  return findings;
}

/// What `run` and `compare` do once their results are in. `document` is for `--json`.
void write_outputs(Outputs& outputs, const Json& document, const Findings& findings,
                   const std::function<std::string()>& page) {
  for (const Findings::Run& run : findings.runs) {
    guard_inputs_of(run.result);
  }
  for (const std::string& warning : unused_keys_of(findings)) {
    std::cerr << "warning: " << warning << '\n';
  }
  if (std::ostream* json = outputs["json"]) {
    *json << to_text(document);
  }
  if (std::ostream* html = outputs["html"]) {
    *html << page();
  }
  outputs.commit();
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
  const Findings findings =
      findings_of(arguments, scenario, {setup}, {{setup.scheme.name, result}}, "");
  write_outputs(outputs, result, findings, [&] { return html_report(findings); });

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
  Comparison comparison{arguments, scenario};
  std::vector<Json> results;
  results.reserve(comparison.setups.size());
  for (const Setup& setup : comparison.setups) {
    results.push_back(run_in_child_process(setup, true));
  }
  comparison.take(results);
  return comparison.finish([&] { return html_report(comparison.findings); },
                           summarise(comparison.document, comparison.setups));
}

Comparison::Comparison(const Arguments& arguments, const Scenario& scenario)
    : setups(scenario.resolve_each(
          list_option(arguments, "schemes")
              .value_or(std::vector<std::string>{"plain", "ideal", "baseline", "laegis-ifn"}))),
      arguments_(arguments), scenario_(scenario), outputs_(arguments, {"json", "html"}) {
  std::ranges::for_each(setups, print_notes);
}

void Comparison::take(const std::vector<Json>& results) {
  Json runs;
  for (std::size_t i = 0; i < setups.size(); ++i) {
    runs[setups[i].scheme.name] = results.at(i);
  }
  const std::string reference = runs.contains("baseline") ? "baseline" : setups.front().scheme.name;
  findings = findings_of(arguments_, scenario_, setups, runs, reference);
  document = {{"reference", reference}, {"runs", runs}};
  for (const Findings::Run& each : findings.runs) {
    document["speedups"][each.case_name] = each.speedup ? Json(*each.speedup) : Json();
  }
}

ExitStatus Comparison::finish(const std::function<std::string()>& page,
                              const std::string& summary) {
  write_outputs(outputs_, document, findings, page);
  outputs_.summary_stream() << summary;
  return std::ranges::all_of(findings.runs, ended_as_expected, &Findings::Run::result)
             ? as_expected
             : not_as_expected;
}

} // namespace laegis::cli
