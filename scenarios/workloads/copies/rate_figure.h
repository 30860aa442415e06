#pragma once

#include "models/sim/context.h"

#include <cmath>

namespace laegis::workloads {

/// `what` a second, to six decimals. A study shows a figure with such a name in place of the time.
inline Figure rate_figure(const std::string& what, double amount, Time duration) {
  const double seconds = std::chrono::duration<double>{duration}.count();
  return {what + "_per_s", std::round(amount / seconds * 1e6) / 1e6};
}

} // namespace laegis::workloads
