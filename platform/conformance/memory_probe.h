#pragma once

#include "models/base/config/config.h"

namespace laegis::conformance {

/// Builds the chosen HBM and host memory alone, and sends them what no workload does: odd sizes,
/// byte enables, addresses past the end, debug calls and DMI requests. Throws a Violation.
/// Like a run, it takes a process of its own. Returns whether either granted DMI.
bool probe_memories(const Config& config);

} // namespace laegis::conformance
