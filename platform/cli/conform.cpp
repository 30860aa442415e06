#include "models/base/util/errors.h"
#include "platform/cli/commands.h"
#include "platform/cli/common/table.h"
#include "platform/conformance/conformance.h"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include <iostream>

namespace laegis::cli {
namespace {

using conformance::Verdict;

Time patience_of(const Arguments& arguments) {
  const auto given = arguments.options.find("patience");
  if (given == arguments.options.end()) {
    return conformance::default_patience;
  }
  try {
    const Declaration patience{every_model, "", Kind::time, "", {"1s", "1000s"}, ""};
    return Param<Time>::convert(Registry::instance().parse(patience, given->second));
  } catch (const InputError& error) {
    throw InputError(fmt::format("--patience: {}", error.what()));
  }
}

std::string describe_violation(const Verdict& violation) {
  const std::string run =
      violation.scenario.empty()
          ? "The kit was probing the memories alone."
          : "The run was this scenario:" +
                boost::replace_all_copy("\n" + violation.scenario, "\n", "\n    ");
  return fmt::format("\n{} is broken: {}\n{}\n", violation.rule->name, violation.evidence,
                     run.substr(0, run.find_last_not_of("\n ") + 1));
}

} // namespace

ExitStatus conform(const Arguments& arguments) {
  const Time patience = patience_of(arguments);
  const auto [verdicts, notes, warnings] =
      conformance::check(Scenario{arguments.subject, arguments.sets}.resolve(), patience);
  for (const std::string& note : notes) {
    std::cerr << "note: " << note << '\n';
  }
  for (const std::string& warning : warnings) {
    std::cerr << "warning: " << warning << '\n';
  }
  std::vector<Row> rows;
  std::string violations;
  for (const Verdict& verdict : verdicts) {
    constexpr std::array words{"held", "BROKEN", "not checked"};
    rows.push_back(
        {std::string{verdict.rule->name}, words.at(static_cast<std::size_t>(verdict.kind)),
         verdict.kind == Verdict::Kind::not_checked ? verdict.evidence
                                                    : std::string{verdict.rule->statement}});
    violations += verdict.kind == Verdict::Kind::broken ? describe_violation(verdict) : "";
  }
  const auto unchecked = std::ranges::count(verdicts, Verdict::Kind::not_checked, &Verdict::kind);
  const std::string all_clear =
      "\nNo rule is broken." +
      (unchecked > 0 ? fmt::format(" {} of {} were not checked.", unchecked, verdicts.size()) : "");
  std::cout << table(rows, "lll") << (violations.empty() ? all_clear + '\n' : violations);
  return violations.empty() ? as_expected : not_as_expected;
}

} // namespace laegis::cli
