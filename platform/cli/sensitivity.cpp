#include "platform/analysis/sensitivity.h"
#include "models/base/util/text.h"
#include "platform/cli/commands.h"
#include "platform/cli/common/options.h"
#include "platform/cli/common/outputs.h"
#include "platform/cli/common/table.h"
#include "platform/io/child_process.h"
#include "platform/report/sensitivity_page.h"

#include <nlohmann/json.hpp>

#include <charconv>

namespace laegis::cli {
namespace {

/// The reference comes first, and is `baseline` where that runs, as in `compare`.
std::vector<std::string> schemes_to_weigh(const Arguments& arguments, Scenario& scenario) {
  const std::optional<std::vector<std::string>> given = list_option(arguments, "schemes");
  if (!given) {
    const std::string own = scenario.take_scheme();
    return {"baseline", normalised(own) == "baseline" ? "laegis-ifn" : own};
  }
  if (given->size() > 2) {
    throw InputError("--schemes: give one scheme, or two for a speedup");
  }
  return normalised(given->back()) == "baseline" ? std::vector(given->rbegin(), given->rend())
                                                 : *given;
}

double parse_factor(const std::string& text) {
  double factor = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), factor);
  if (end != text.data() + text.size() || std::isnan(factor) || factor <= 1 || factor > 100) {
    throw InputError("expected a number above 1 and up to 100, such as 1.25");
  }
  return factor;
}

} // namespace

ExitStatus sensitivity(const Arguments& arguments) {
  Scenario scenario{arguments.subject, arguments.sets};
  const SensitivityRequest request{
      schemes_to_weigh(arguments, scenario),
      list_option(arguments, "workloads").value_or(std::vector<std::string>{}),
      parse_option(arguments, "factor", parse_factor).value_or(2),
      jobs_of(arguments).value_or(available_cores())};
  setups_to_weigh(scenario, request); // so that their files are known for inputs
  Outputs outputs{arguments, {"json", "html"}};
  const Json found = sensitivity_of(scenario, request);
  if (std::ostream* json = outputs["json"]) {
    *json << to_text(found);
  }
  if (std::ostream* html = outputs["html"]) {
    *html << laegis::report::sensitivity_page(found, title_of(arguments, join(found["workloads"])));
  }
  outputs.commit();
  outputs.summary_stream() << laegis::report::sensitivity_answer(found) << "\n\n"
                           << table(laegis::report::sensitivity_rows(found), "llrrrr") << '\n'
                           << join(laegis::report::sensitivity_remarks(found), "\n") << '\n';
  return as_expected;
}

} // namespace laegis::cli
