#include "platform/cli/commands.h"
#include "platform/cli/table.h"
#include "platform/conformance/conformance.h"

#include <fmt/core.h>

#include <iostream>

namespace laegis::cli {

ExitStatus conform(const Arguments& arguments) {
  using Kind = conformance::Verdict::Kind;
  std::vector<Row> rows;
  std::string breaches;
  for (const auto& [rule, kind, evidence, run] :
       conformance::check(Scenario{arguments.subject, arguments.sets})) {
    constexpr std::array words{"held", "BROKEN", "not checked"};
    rows.push_back({std::string{rule->name}, words.at(static_cast<std::size_t>(kind)),
                    kind == Kind::not_checked ? evidence : std::string{rule->statement}});
    if (kind == Kind::broken) {
      breaches += fmt::format("\n{} is broken: {}\n", rule->name, evidence);
      breaches += run.empty() ? "" : fmt::format("  The run added to the scenario: {}\n", run);
    }
  }
  std::cout << table(rows, "lll") << (breaches.empty() ? "\nNo rule is broken.\n" : breaches);
  return breaches.empty() ? as_expected : not_as_expected;
}

} // namespace laegis::cli
