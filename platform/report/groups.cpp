#include "platform/report/groups.h"

#include "models/base/util/text.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace laegis::report {
namespace {

OptionalValue mean_of(const std::vector<double>& values) {
  if (values.empty()) {
    return std::nullopt;
  }
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

/// The last word of a key, or its last words where that alone would be unclear.
std::string short_name(const std::string& key, const std::vector<std::string>& keys) {
  for (std::size_t dot = key.rfind('.'); dot != std::string::npos && dot > 0;
       dot = key.rfind('.', dot - 1)) {
    const std::string ending = key.substr(dot);
    const auto alike = std::ranges::count_if(
        keys, [&](const std::string& each) { return each.ends_with(ending); });
    if (alike == 1 && ending != ".model" && ending != ".count" && ending != ".entries") {
      return ending.substr(1);
    }
  }
  return key;
}

std::string label_in(const Samples& samples, const Sample& sample, const Dimensions& dimensions) {
  if (dimensions.empty()) {
    return sample.name.empty() ? "run" : sample.name;
  }
  std::vector<std::string> parts;
  for (const std::size_t dimension : dimensions) {
    const std::string& key = samples.dimensions[dimension];
    const bool speaks_for_itself =
        key == case_dimension || key == workload_dimension || key == "scheme";
    parts.push_back((speaks_for_itself ? "" : short_name(key, samples.dimensions) + " ") +
                    sample.place[dimension]);
  }
  return join(parts);
}

} // namespace

OptionalValue Group::mean(const Measure& measure) const {
  std::vector<double> values;
  for (const Sample* run : runs) {
    if (const OptionalValue value = measure(*run); value && run->ok()) {
      values.push_back(*value);
    }
  }
  return mean_of(values);
}

OptionalValue Group::mean(std::string_view number) const {
  return mean([&](const Sample& run) { return run.number(number); });
}

OptionalValue Group::geomean(const Measure& measure) const {
  std::map<std::string, std::vector<double>> logarithms;
  for (const Sample* run : runs) {
    if (const OptionalValue value = measure(*run); value > 0 && run->ok()) {
      logarithms[run->seed].push_back(std::log(*value));
    }
  }
  std::vector<double> geomeans;
  geomeans.reserve(logarithms.size());
  for (const auto& [seed, values] : logarithms) {
    geomeans.push_back(std::exp(*mean_of(values)));
  }
  return mean_of(geomeans);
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
  const auto found = std::ranges::find(samples.dimensions, workload_dimension);
  if (found == samples.dimensions.end()) {
    return std::nullopt;
  }
  return found - samples.dimensions.begin();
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
