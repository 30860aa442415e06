#include "platform/report/findings/samples.h"

#include "platform/scenario/instances.h"

#include <fmt/format.h>

#include <algorithm>

namespace laegis::report {
namespace {

constexpr std::size_t most_bins = 200;

void read_numbers(const Json& object, Sample& sample, const std::string& prefix = "") {
  for (const auto& [key, value] : object.items()) {
    if (const OptionalValue amount = value_in(value)) {
      sample.numbers[prefix + key] = *amount;
    }
  }
}

/// Each is the sum over the GPUs and tenants.
void read_counters(const Json& counters, Sample& sample) {
  for (const auto& [key, value] : counters.items()) {
    for (const std::string& name : plain_names_of(key)) {
      if (const OptionalValue amount = value_in(value)) {
        sample.numbers[name] += *amount;
      }
    }
    sample.drivers += key.ends_with("driver.batches") ? 1U : 0U;
  }
}

/// Adds what is left of copies and execution once their overlap with other parts is taken out.
void read_copy_launch(const Json& parts, Sample& sample) {
  read_numbers(parts, sample, "four_parts.");
  for (const auto& [part, overlap] : {std::pair{"copies_ns", "alpha"}, {"execution_ns", "beta"}}) {
    const OptionalValue time = value_in(member(parts, part));
    const OptionalValue hidden = value_in(member(parts, overlap));
    if (time && hidden && hidden <= 1) {
      sample.numbers[std::string{"four_parts.exposed_"} + part] = (1 - *hidden) * *time;
    }
  }
}

Sample sample_of(const Findings::Run& run) {
  const Json& result = run.result;
  Sample sample;
  sample.source = &run;
  sample.name =
      run.case_name.empty() ? text_in(member(member(result, "config"), "scheme")) : run.case_name;
  sample.status = result.contains("status") ? text_in(result["status"]) : "no result";
  sample.message = run.error.empty() ? text_in(member(result, "message")) : run.error;
  sample.speedup = if_plottable(run.speedup);
  read_numbers(result, sample);
  read_counters(member(result, "counters"), sample);
  for (const char* part : {"breakdown_ns", "timeline", "figures"}) {
    read_numbers(member(result, part), sample);
  }
  read_copy_launch(member(result, "four_parts"), sample);
  for (const auto& [key, value] : member(result, "config").items()) {
    if (key.starts_with("promises.") && value.is_boolean()) {
      sample.numbers[key] = value.get<bool>() ? 1 : 0;
    }
  }
  for (const auto& [name, value] : member(result, "figures").items()) {
    sample.figures.emplace_back(name, value.is_number_float()
                                          ? fmt::format("{:.6g}", value.get<double>())
                                          : text_in(value));
  }
  for (const auto& [key, bins] : member(result, "timeline").items()) {
    if (bins.is_array() && !bins.empty() && bins.size() <= most_bins) {
      std::ranges::transform(bins, std::back_inserter(sample.timeline[key]), value_in);
    }
  }
  return sample;
}

/// `values` holds one for each sample.
void add_dimension(Samples& samples, const std::string& name,
                   const std::vector<std::string>& values, bool is_seed) {
  if (std::ranges::adjacent_find(values, std::not_equal_to{}) == values.end()) {
    return;
  }
  if (!is_seed) {
    samples.dimensions.push_back(name);
  }
  for (std::size_t i = 0; i < values.size(); ++i) {
    (is_seed ? samples.all[i].seed : samples.all[i].place.emplace_back()) = values[i];
  }
}

std::vector<std::pair<std::string, std::string>> shared_by(const std::vector<Findings::Run>& runs) {
  std::optional<std::vector<std::pair<std::string, std::string>>> shared;
  for (const Findings::Run& run : runs) {
    const Json& config = member(run.result, "config");
    if (!config.is_object()) {
      continue;
    }
    if (!shared) {
      shared.emplace();
      for (const auto& [key, value] : config.items()) {
        shared->emplace_back(key, text_in(value));
      }
    }
    std::erase_if(*shared, [&](const auto& each) {
      return text_in(member(config, each.first)) != each.second;
    });
  }
  return shared.value_or(decltype(shared)::value_type{});
}

std::string common_rate(const std::vector<Sample>& all) {
  const auto good = std::ranges::find_if(all, &Sample::ok);
  if (good == all.end()) {
    return "";
  }
  for (const auto& number : good->numbers) {
    const auto has_it = [&](const Sample& run) { return !run.ok() || run.number(number.first); };
    if (number.first.ends_with("_per_s") && std::ranges::all_of(all, has_it)) {
      return number.first;
    }
  }
  return "";
}

} // namespace

const Json& member(const Json& object, std::string_view key) {
  static const Json absent;
  const auto found = object.find(std::string{key});
  return found != object.end() ? *found : absent;
}

std::string text_in(const Json& value) {
  if (value.is_string()) {
    return value.get<std::string>();
  }
  return value.is_primitive() && !value.is_null() ? to_line(value) : "";
}

OptionalValue value_in(const Json& value) {
  return value.is_number() ? if_plottable(value.get<double>()) : std::nullopt;
}

OptionalValue if_plottable(OptionalValue value) {
  return value >= 0 && value < 1e30 ? value : std::nullopt;
}

OptionalValue Sample::number(std::string_view key) const {
  const auto found = numbers.find(key);
  return found != numbers.end() ? OptionalValue{found->second} : std::nullopt;
}

Samples::Samples(const Findings& findings)
    : shared_parameters(shared_by(findings.runs)), left_out(findings),
      averages_workloads(findings.is_averaged(workload_axis)) {
  std::vector<std::string> cases;
  std::vector<std::vector<std::string>> axes(findings.axes.size());
  for (const Findings::Run& run : findings.runs) {
    Sample& sample = all.emplace_back(sample_of(run));
    sample.workload = findings.sample_of(run, workload_axis);
    sample.workload_left_out = left_out.workloads.contains(sample.workload);
    sample.seed_left_out = left_out.seeds.contains(findings.sample_of(run, seed_axis));
    if (sample.speedup) {
      baseline = findings.baseline.empty() ? "the baseline" : findings.baseline;
    }
    cases.push_back(run.case_name);
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
      axes[axis].push_back(axis < run.axis_values.size() ? run.axis_values[axis] : "");
    }
    const std::string version = text_in(member(run.result, "version"));
    if (!version.empty() && std::ranges::count(versions, version) == 0) {
      versions.push_back(version);
    }
  }
  rate = common_rate(all);
  add_dimension(*this, std::string{case_dimension}, cases, false);
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    const std::string& key = findings.axes[axis];
    add_dimension(*this, key, axes[axis], key == seed_axis && findings.is_averaged(key));
  }
}

} // namespace laegis::report
