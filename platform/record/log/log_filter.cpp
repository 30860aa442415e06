#include "platform/record/log/log_filter.h"

#include "models/base/util/errors.h"
#include "models/base/util/text.h"

#include <algorithm>
#include <set>
#include <sstream>

namespace laegis {
namespace {

constexpr std::array level_names{"warning", "info", "debug", "trace"};

constexpr std::array our_components{
    "cpu.cipher",    "cpu.interrupts",  "cpu.mmio",         "cpu.threads",
    "driver.batch",  "driver.eviction", "driver.iv",        "driver.migration",
    "gpu.commands",  "gpu.copy_engine", "gpu.fault_buffer", "gpu.faults",
    "gpu.front_end", "gpu.gsp",         "gpu.kernels",      "platform"};

std::string_view parent_of(std::string_view component) {
  const std::size_t dot = component.rfind('.');
  return component.substr(0, dot == std::string_view::npos ? 0 : dot);
}

std::vector<std::string> components_with(std::vector<std::string> leaves) {
  leaves.insert(leaves.end(), our_components.begin(), our_components.end());
  std::set<std::string_view> all;
  for (std::string_view name : leaves) {
    for (; !name.empty(); name = parent_of(name)) {
      all.insert(name);
    }
  }
  return {all.begin(), all.end()};
}

std::optional<LogLevel> parse_level(const std::string& word) {
  if (word == "off") {
    return std::nullopt;
  }
  std::vector<std::string> names(level_names.begin(), level_names.end());
  if (const auto found = std::ranges::find(names, word); found != names.end()) {
    return static_cast<LogLevel>(found - names.begin());
  }
  if (std::ranges::binary_search(components_with({}), word)) {
    throw InputError("the component '" + word + "' needs a level, as in " + word + "=debug");
  }
  names.emplace_back("off");
  throw InputError(unknown_choice("level", word, names));
}

} // namespace

std::string_view name_of(LogLevel level) { return level_names.at(static_cast<std::size_t>(level)); }

LogFilter::LogFilter(std::string_view spec, Names names) {
  std::istringstream items{std::string{spec} + ","};
  for (std::string item; std::getline(items, item, ',');) {
    const std::size_t equals = item.find('=');
    const bool bare = equals == std::string::npos;
    const std::string component = bare ? "" : normalised(item.substr(0, equals));
    const std::string level = normalised(bare ? item : item.substr(equals + 1));
    if (level.empty() || (!bare && component.empty())) {
      throw InputError("'" + item + "' is neither LEVEL nor COMPONENT=LEVEL");
    }
    levels_[component] = parse_level(level);
  }
  if (const auto unknown = unknown_names({}); names == Names::ours && !unknown.empty()) {
    throw InputError(unknown.front());
  }
}

std::optional<LogLevel> LogFilter::level_of(std::string_view component) const {
  for (std::string_view name = component;; name = parent_of(name)) {
    if (const auto found = levels_.find(name); found != levels_.end()) {
      return found->second;
    }
    if (name.empty()) {
      return std::nullopt;
    }
  }
}

std::vector<std::string> LogFilter::unknown_names(const std::vector<std::string>& spoken) const {
  const std::vector<std::string> known = components_with(spoken);
  std::vector<std::string> complaints;
  for (const auto& [name, level] : levels_) {
    if (!name.empty() && !std::ranges::binary_search(known, name)) {
      complaints.push_back(unknown_choice("component", name, known));
    }
  }
  return complaints;
}

} // namespace laegis
