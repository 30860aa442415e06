#pragma once

#include "models/sim/probes.h"

#include <iosfwd>

namespace laegis {

/// Streams a CSV row for each fault batch. Does nothing without a stream.
void record_batches(Probes& probes, std::ostream* out);

} // namespace laegis
