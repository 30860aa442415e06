#pragma once

#include "platform/scenario/scenario.h"

namespace laegis::conformance {

/// `setup` without its injections, and with each KEY=VALUE of `sets`. Choosing a workload takes
/// back every key of the one before.
Setup with_settings(const Setup& setup, const std::vector<std::string>& sets);

/// A scenario file that gives this very run from any folder.
std::string as_scenario(const Setup& setup);

} // namespace laegis::conformance
