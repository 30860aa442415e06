#pragma once

#include "firmware/runtime/workload.h"

#include <cmath>

namespace laegis::workloads {

/// The two ways to size a workload: by its footprint, or by its own `n`, which wins.
class Sizing {
public:
  Sizing(Model workload, std::string_view footprint, std::string_view largest_n,
         std::string_view meaning_of_n)
      : footprint_(workload, "workload.footprint", footprint, {"64KiB", "400GiB"},
                   "Managed memory in all. The workload takes the largest size that fits."),
        n_(workload, "workload.n", "0", {"0", largest_n}, meaning_of_n) {}

  /// `fit` gives the `n` of a footprint in bytes.
  template <class Fit>
  Count n(const Config& config, Count smallest, Fit fit) const {
    if (config[n_] == 0) {
      const Count fitted = std::max<Count>(smallest, fit(config[footprint_].value));
      if (fitted > largest(config)) {
        config.refuse(footprint_.key(), "is more than this workload can use");
      }
      return fitted;
    }
    if (config[n_] < smallest) {
      config.refuse(n_.key(), "must be at least " + std::to_string(smallest));
    }
    return config[n_];
  }

private:
  Count largest(const Config& config) const {
    return parse_value(Kind::count, config.entry(n_.key()).declaration->range.max).number;
  }

  Param<Bytes> footprint_;
  Param<Count> n_;
};

/// The side of the largest square of at most `cells` that is a multiple of `step`.
inline Count square_side(Count cells, Count step) {
  return static_cast<Count>(std::sqrt(static_cast<double>(cells))) / step * step;
}

} // namespace laegis::workloads
