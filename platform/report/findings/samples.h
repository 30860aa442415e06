#pragma once

#include "platform/report/findings/means.h"
#include "platform/report/html/numbers.h"

#include <map>

namespace laegis::report {

/// One run as plain values. What its result lacks, or holds in another form, is absent here.
struct Sample {
  const Findings::Run* source = nullptr;
  std::vector<std::string> place; // its value in each of the dimensions
  std::string seed;               // empty unless that is an axis
  std::string workload;           // the same
  bool workload_left_out = false; // of means over workloads
  bool seed_left_out = false;     // of all means
  std::string name;               // for a study without dimensions
  std::string status;
  std::string message;
  OptionalValue speedup;
  /// `time_ns`, `bin_ns`, the counters, the figures, the breakdown's headings, `four_parts.*`,
  /// and `promises.*` as 0 or 1.
  std::map<std::string, double, std::less<>> numbers;
  std::size_t drivers = 0; // one for each GPU of each tenant
  std::map<std::string, std::vector<OptionalValue>, std::less<>> timeline;
  std::vector<std::pair<std::string, std::string>> figures; // the workload's, as text

  bool ok() const { return status == "ok"; }
  OptionalValue number(std::string_view key) const;
};

inline constexpr std::string_view case_dimension = "case";

struct Samples {
  explicit Samples(const Findings& findings);

  /// What tells runs apart besides the seed: the case and the axes, where they take several values.
  std::vector<std::string> dimensions;
  std::vector<Sample> all;
  std::string baseline; // empty if no run has a speedup
  std::string rate;     // a figure named `*_per_s` that every good run has, or empty
  std::vector<std::pair<std::string, std::string>> shared_parameters;
  std::vector<std::string> versions;
  LeftOut left_out;
  bool averages_workloads;
};

/// Null if there is no such member, or `object` is none.
const Json& member(const Json& object, std::string_view key);
/// Empty for null, an array or an object.
std::string text_in(const Json& value);
OptionalValue value_in(const Json& value);

/// Absent unless it can be drawn: finite and not negative.
OptionalValue if_plottable(OptionalValue value);

} // namespace laegis::report
