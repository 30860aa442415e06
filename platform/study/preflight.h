#pragma once

#include "models/base/config/config.h"

namespace laegis {

/// Builds the machine and the workload and loads the driver, since each can refuse values that are
/// impossible together. Throws their InputError. A process can do so once.
void preflight(const Config& config);

} // namespace laegis
