#pragma once

#include "platform/system/result.h"

namespace laegis::cli {

/// Names each key that a repeated result lacks and that has no former value.
void print_missing_keys(const Config& config, std::ostream& out);

/// Says how `again` stands to `earlier`. True if it is the same or, across releases, agrees.
bool report_repeat(const Json& earlier, const Json& again, std::ostream& out);

} // namespace laegis::cli
