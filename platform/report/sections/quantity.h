#pragma once

#include "platform/report/findings/groups.h"

namespace laegis::report {

/// What a chart shows of each run.
struct Quantity {
  std::string name;
  std::string axis_label;
  Unit unit;
  Measure measure;
};

/// The workload's rate, or else the time.
inline Quantity absolute_quantity(const Samples& samples) {
  if (samples.rate.empty()) {
    return {"Simulated time", "simulated time (ms)", Unit::milliseconds, time_of};
  }
  return {samples.rate, samples.rate, Unit::number,
          [&samples](const Sample& run) { return run.number(samples.rate); }};
}

/// The speedup, where there is a baseline.
inline Quantity main_quantity(const Samples& samples) {
  if (samples.baseline.empty()) {
    return absolute_quantity(samples);
  }
  return {"Speedup over " + samples.baseline, "speedup (×)", Unit::ratio, &Sample::speedup};
}

/// Such as "geomean without bfs".
inline std::string qualified(const std::string& mean, const Samples& samples) {
  return samples.left_out.any() ? mean + " " + samples.left_out.in_words() : mean;
}

} // namespace laegis::report
