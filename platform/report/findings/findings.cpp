#include "platform/report/findings/findings.h"

#include <algorithm>

namespace laegis {
namespace {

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

} // namespace

std::optional<double> Findings::Run::time_ns() const {
  if (!ok() || !result.contains("time_ns") || !result["time_ns"].is_number()) {
    return std::nullopt;
  }
  return result["time_ns"].get<double>();
}

std::optional<std::size_t> Findings::axis(std::string_view key) const {
  const auto found = std::ranges::find(axes, key);
  if (found == axes.end()) {
    return std::nullopt;
  }
  return found - axes.begin();
}

std::string Findings::value_of(const Run& run, std::string_view key) const {
  const std::size_t index = axis(key).value_or(run.axis_values.size());
  return index < run.axis_values.size() ? run.axis_values[index] : "";
}

bool Findings::varies(std::size_t axis) const {
  return std::ranges::any_of(runs, [&](const Run& run) {
    return value_of(run, axes[axis]) != value_of(runs.front(), axes[axis]);
  });
}

std::string label_value(const std::string& key, const std::string& value,
                        const std::vector<std::string>& keys) {
  const bool speaks_for_itself =
      key == "case" || key == workload_axis || key == "scheme" || key == "preset";
  return speaks_for_itself ? value : short_name(key, keys) + " " + value;
}

} // namespace laegis
