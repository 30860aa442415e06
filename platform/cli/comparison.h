#pragma once

#include "platform/cli/commands.h"
#include "platform/system/result.h"

namespace laegis::cli {

using Summariser = std::string (*)(const Json& comparison, const std::vector<Setup>& setups);

/// Runs the scenario under each of `--schemes`, writes `--json` and `--html`, and prints a summary.
ExitStatus compare_schemes(const Arguments& arguments, const Scenario& scenario,
                           Summariser summary_of);

} // namespace laegis::cli
