#pragma once

#include "platform/report/findings/samples.h"

namespace laegis::report {

/// For a run with injections, in a sentence or two. Empty for any other.
std::string account_of_attack(const Sample& run);

} // namespace laegis::report
