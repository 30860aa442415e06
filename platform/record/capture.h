#pragma once

#include "models/sim/probes.h"

#include <iosfwd>

namespace laegis {

/// Streams a JSON line for each sealed message that has crossed the link, as its receiver checked
/// it. Does nothing without a stream.
void capture_messages(Probes& probes, std::ostream* out);

} // namespace laegis
