#pragma once

#include "models/base/util/errors.h"
#include "models/base/util/units.h"

#include <functional>

namespace laegis {

/// How a run ended.
struct Outcome {
  std::optional<Failure> failure;
  Time ended{};
  std::optional<bool> verified;
  std::optional<std::string> output_sha256;
};

/// Something to do once, outside any thread, when all that comes before `time` has happened.
struct TimedCallback {
  Time time;
  std::function<void()> call;
};

} // namespace laegis
