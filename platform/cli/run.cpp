#include "platform/cli/outputs.h"
#include "platform/cli/summary.h"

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

bool report_repeat(const Json& earlier, const Json& result, std::ostream& out) {
  const std::vector<std::string> changes = differences(earlier, result);
  out << (changes.empty() ? "\nThe same as the earlier result.\n"
                          : "\nThis differs from the earlier result:\n");
  for (const std::string& change : changes) {
    out << "  " << change << '\n';
  }
  return changes.empty();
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

} // namespace

ExitStatus run(const Arguments& arguments) {
  const Scenario scenario{arguments.subject, arguments.sets};
  const Setup setup = scenario.resolve();
  Outputs outputs{arguments, {"json", "trace", "batches", "capture"}};
  print_notes(setup);

  const Json result =
      run_here(setup, {outputs["trace"], outputs["batches"], outputs["capture"], true});
  if (std::ostream* json = outputs["json"]) {
    *json << to_text(result);
  }
  outputs.commit();

  outputs.for_people() << summarise(result);
  bool repeated = true;
  if (!scenario.earlier_result().empty()) {
    repeated =
        report_repeat(Json::parse(scenario.earlier_result()), result, outputs.for_people()) ||
        !arguments.sets.empty();
  }
  return ended_as_expected(result) && repeated ? as_expected : not_as_expected;
}

ExitStatus compare(const Arguments& arguments) {
  const std::vector<Setup> setups =
      Scenario{arguments.subject, arguments.sets}.resolve_each(schemes_of(arguments));
  Outputs outputs{arguments, {"json"}};

  Json runs;
  bool expected = true;
  for (const Setup& setup : setups) {
    print_notes(setup);
    const Json& result = runs[setup.scheme.name] = run_apart(setup, true);
    expected = ended_as_expected(result) && expected;
  }
  const Json comparison{
      {"reference", runs.contains("baseline") ? "baseline" : setups.front().scheme.name},
      {"runs", runs}};
  if (std::ostream* json = outputs["json"]) {
    *json << to_text(comparison);
  }
  outputs.commit();
  outputs.for_people() << summarise(comparison, setups);
  return expected ? as_expected : not_as_expected;
}

} // namespace laegis::cli
