#pragma once

#include "platform/report/findings/samples.h"

namespace laegis::report {

/// What came of the runs' injections, in a sentence or two. Empty if they have none.
std::string account_of_attacks(const Samples& samples);

} // namespace laegis::report
