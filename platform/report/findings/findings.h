#pragma once

#include "platform/io/json.h"

#include <nlohmann/json.hpp>

#include <map>
#include <optional>
#include <set>

namespace laegis {

/// Means are taken along no axis but these two.
inline constexpr std::string_view workload_axis = "workload.model";
inline constexpr std::string_view seed_axis = "seed";

/// What a study, a comparison or one run found: all that tables and reports are made from.
struct Findings {
  struct Run {
    std::string case_name;                // empty if the study has no cases
    std::vector<std::string> axis_values; // in the order of `axes`
    Json result;                          // null if the run produced none
    std::string error;                    // why not
    std::optional<double> speedup;        // over its baseline run, if both ended ok
    std::optional<std::size_t> case_index{};
    bool is_baseline = false; // its own

    bool ok() const { return result.contains("status") && result["status"] == "ok"; }
    /// Nothing unless it ended ok.
    std::optional<double> time_ns() const;
  };

  /// A `[[case]]` or, in a study without them, a value of the axes that the baseline names.
  struct Case {
    std::string name;
    std::optional<double> reference_geomean{};
    std::optional<double> reference_max{};
    bool fitted = false; // to the reference, which it then does not predict
  };

  std::string title;
  std::string description;
  std::string baseline; // in words, such as "Baseline"; empty if there is none
  std::vector<std::string> axes;
  std::vector<Run> runs;
  std::vector<Case> cases;
  std::map<std::string, std::string> schemes{};       // the description of each, by name
  std::set<std::string, std::less<>> baseline_axes{}; // along which runs share one baseline

  std::optional<std::size_t> axis(std::string_view key) const;
  /// Empty if there is no such axis.
  std::string value_of(const Run& run, std::string_view key) const;
  /// Along an axis of the baseline, a mean would hold the baseline's own 1.
  bool is_averaged(std::string_view key) const {
    return (key == workload_axis || key == seed_axis) && !baseline_axes.contains(key);
  }
  /// Empty unless it is averaged.
  std::string sample_of(const Run& run, std::string_view key) const {
    return is_averaged(key) ? value_of(run, key) : "";
  }
  /// Whether the runs have more than one value on the axis.
  bool varies(std::size_t axis) const;
};

/// Such as "threshold 51", or the value alone where it speaks for itself. `keys` are all that
/// might be confused with `key`.
std::string label_value(const std::string& key, const std::string& value,
                        const std::vector<std::string>& keys);

} // namespace laegis
