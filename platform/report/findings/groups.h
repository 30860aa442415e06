#pragma once

#include "platform/report/findings/samples.h"

#include <functional>

namespace laegis::report {

/// The most rows that a chart or a table has.
inline constexpr std::size_t most_rows = 64;

/// Indices into `Samples::dimensions`.
using Dimensions = std::vector<std::size_t>;
using Measure = std::function<OptionalValue(const Sample&)>;

/// Runs that agree in some dimensions. A mean is without what the study leaves out, and is absent
/// if any other run has failed or lacks the value.
struct Group {
  std::string label;
  std::vector<const Sample*> runs{};

  OptionalValue mean(const Measure& measure) const;
  OptionalValue mean(std::string_view number) const;
  /// With several seeds, the mean of each seed's.
  OptionalValue geomean(const Measure& measure) const;
};

Group everything(const Samples& samples);
/// Divides `whole` by the values that its runs have in `by`, in the order in which they come.
std::vector<Group> split(const Samples& samples, const Group& whole, const Dimensions& by);

Dimensions dimensions_except(const Samples& samples, std::optional<std::size_t> left_out = {});
std::optional<std::size_t> find_workloads(const Samples& samples);
/// The runs of `whole` that differ only in workload and seed.
std::vector<Group> split_into_rows(const Samples& samples, const Group& whole);
/// Such as "IFN, gemm, batch_size 128, seed 2".
std::string label_of(const Samples& samples, const Sample& sample);
std::vector<std::string> labels_of(const std::vector<Group>& groups);

/// Keeps the first `most`, and returns how many there were.
std::size_t truncate(std::vector<Group>& groups, std::size_t most);

OptionalValue milliseconds(OptionalValue nanoseconds);
OptionalValue time_of(const Sample& sample); // in milliseconds

} // namespace laegis::report
