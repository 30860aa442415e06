#pragma once

#include "models/base/util/units.h"

#include <algorithm>

namespace laegis {

/// The fetch of a cache's entry. A hit waits for one that is still under way.
struct LineFill {
  Time requested{};
  Time done{};

  /// A decoupled thread that lags waits no longer than its own miss would have taken.
  Time ready_at(Time at) const { return at + std::clamp(done - at, Time{}, done - requested); }
};

} // namespace laegis
