#pragma once

#include "platform/conformance/rules.h"
#include "platform/scenario/scenario.h"

namespace laegis::conformance {

struct Verdict {
  enum class Kind : std::uint8_t { held, broken, not_checked };

  const Rule* rule;
  Kind kind = Kind::held;
  std::string evidence{}; // how it was broken, or why it was not checked
  std::string run{};      // what the run that broke it adds to the scenario
};

/// Runs the models that the scenario chooses through every rule. Throws an InputError if the
/// scenario is wrong.
std::vector<Verdict> check(const Scenario& scenario);

} // namespace laegis::conformance
