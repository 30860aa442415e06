#include "platform/report/findings/groups.h"

#include "models/base/util/text.h"

#include <algorithm>

namespace laegis::report {
namespace {

std::string label_in(const Samples& samples, const Sample& sample, const Dimensions& dimensions) {
  if (dimensions.empty()) {
    return sample.name.empty() ? "run" : sample.name;
  }
  std::vector<std::string> parts;
  for (const std::size_t dimension : dimensions) {
    parts.push_back(
        label_value(samples.dimensions[dimension], sample.place[dimension], samples.dimensions));
  }
  return join(parts);
}

/// Empty unless every run that counts has one.
ValuesBySeed values_of(const Group& group, const Measure& measure) {
  const bool spans_workloads = std::ranges::any_of(
      group.runs, [&](const Sample* run) { return run->workload != group.runs.front()->workload; });
  ValuesBySeed values;
  for (const Sample* run : group.runs) {
    if (run->seed_left_out || (spans_workloads && run->workload_left_out)) {
      continue;
    }
    const OptionalValue value = measure(*run);
    if (!value || !run->ok()) {
      return {};
    }
    values[run->seed].push_back(*value);
  }
  return values;
}

} // namespace

OptionalValue Group::mean(const Measure& measure) const {
  std::vector<double> values;
  for (const auto& [seed, each] : values_of(*this, measure)) {
    values.insert(values.end(), each.begin(), each.end());
  }
  return values.empty() ? std::nullopt : OptionalValue{estimate(values).mean};
}

OptionalValue Group::mean(std::string_view number) const {
  return mean([&](const Sample& run) { return run.number(number); });
}

OptionalValue Group::geomean(const Measure& measure) const {
  const std::optional<Estimate> found = geomean_of(values_of(*this, [&](const Sample& run) {
    const OptionalValue value = measure(run);
    return value > 0 ? value : std::nullopt;
  }));
  return found ? OptionalValue{found->mean} : std::nullopt;
}

Group everything(const Samples& samples) {
  Group whole;
  for (const Sample& sample : samples.all) {
    whole.runs.push_back(&sample);
  }
  return whole;
}

std::vector<Group> split(const Samples& samples, const Group& whole, const Dimensions& by) {
  std::vector<Group> groups;
  std::map<std::vector<std::string>, std::size_t> indices;
  for (const Sample* run : whole.runs) {
    std::vector<std::string> values;
    for (const std::size_t dimension : by) {
      values.push_back(run->place[dimension]);
    }
    const auto [entry, is_new] = indices.emplace(std::move(values), groups.size());
    if (is_new) {
      groups.push_back({label_in(samples, *run, by)});
    }
    groups[entry->second].runs.push_back(run);
  }
  return groups;
}

Dimensions dimensions_except(const Samples& samples, std::optional<std::size_t> left_out) {
  Dimensions dimensions;
  for (std::size_t i = 0; i < samples.dimensions.size(); ++i) {
    if (i != left_out) {
      dimensions.push_back(i);
    }
  }
  return dimensions;
}

std::optional<std::size_t> find_workloads(const Samples& samples) {
  const auto found = std::ranges::find(samples.dimensions, workload_axis);
  if (found == samples.dimensions.end() || !samples.averages_workloads) {
    return std::nullopt;
  }
  return found - samples.dimensions.begin();
}

std::vector<Group> split_into_rows(const Samples& samples, const Group& whole) {
  return split(samples, whole, dimensions_except(samples, find_workloads(samples)));
}

std::string label_of(const Samples& samples, const Sample& sample) {
  return label_in(samples, sample, dimensions_except(samples)) +
         (sample.seed.empty() ? "" : ", seed " + sample.seed);
}

std::vector<std::string> labels_of(const std::vector<Group>& groups) {
  std::vector<std::string> labels;
  std::ranges::transform(groups, std::back_inserter(labels), &Group::label);
  return labels;
}

std::size_t truncate(std::vector<Group>& groups, std::size_t most) {
  const std::size_t total = groups.size();
  groups.resize(std::min(total, most));
  return total;
}

OptionalValue milliseconds(OptionalValue nanoseconds) {
  return nanoseconds ? OptionalValue{*nanoseconds / 1e6} : std::nullopt;
}

OptionalValue time_of(const Sample& sample) { return milliseconds(sample.number("time_ns")); }

} // namespace laegis::report
