#pragma once

#include "platform/conformance/rules.h"
#include "platform/scenario/scenario.h"

namespace laegis::conformance {

struct Verdict {
  enum class Kind : std::uint8_t { held, broken, not_checked };

  const Rule* rule;
  Kind kind;
  std::string evidence{}; // how it was broken, or why it was not checked
  std::string scenario{}; // the file of the run that broke it; empty if the memory probe did
};

struct Report {
  std::vector<Verdict> verdicts;     // one for each rule
  std::vector<std::string> notes;    // what the kit changed or left out
  std::vector<std::string> warnings; // of its runs
};

inline constexpr Time default_patience = 60s;

/// Runs the models that `setup` chooses through every rule. A run may take `patience` of the
/// host's time. Throws an InputError if the models find the settings impossible.
Report check(const Setup& setup, Time patience = default_patience);

} // namespace laegis::conformance
