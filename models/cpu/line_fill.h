#pragma once

#include "models/base/util/units.h"

#include <algorithm>

namespace laegis {

/// The fetch of a cache's entry. A hit waits for one that is still under way.
struct Fill {
  Time asked{};
  Time done{};

  /// A decoupled thread that lags waits no longer than its own miss would have taken.
  Time awaited_from(Time at) const { return at + std::clamp(done - at, Time{}, done - asked); }
};

} // namespace laegis
