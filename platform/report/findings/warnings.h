#pragma once

#include "platform/report/findings/findings.h"

namespace laegis {

/// Each of the runs' warnings once, with how many runs have it, or under which case; and any axis
/// along which no time changes.
std::vector<std::string> warnings_of(const Findings& findings);

/// Only those about a value that had no effect in any run that has it.
std::vector<std::string> unused_keys_of(const Findings& findings);

} // namespace laegis
