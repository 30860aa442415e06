#pragma once

#include "models/base/util/errors.h"
#include "models/sim/context.h"

#include <functional>

namespace laegis {

struct TenantOutcome {
  std::string name;
  Time time{}; // of its own measured region
  std::optional<bool> verified;
  std::optional<std::string> output_sha256;
  std::vector<Figure> figures;
  std::optional<ProgramReport> program;
};

/// How a run ended.
struct Outcome {
  std::optional<Failure> failure;
  Time ended{};
  std::optional<bool> verified;
  std::optional<std::string> output_sha256;
  std::vector<TenantOutcome> tenants; // none unless the scenario names them
};

/// Something to do once, outside any thread, when all that comes before `time` has happened.
struct TimedCallback {
  Time time;
  std::function<void()> call;
};

} // namespace laegis
