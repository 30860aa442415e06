#pragma once

#include "models/sim/probes.h"

#include <map>
#include <string>

namespace laegis {

std::string_view name_of(LogLevel level);

/// Which lines a SPEC such as "info,gpu=debug,gpu.kernels=off" asks for. A component has the
/// level of its longest prefix that the SPEC names.
class LogFilter {
public:
  /// A plug-in's components are known only once they have spoken.
  enum class Names : std::uint8_t { ours, any };

  /// Throws an InputError that gives the cause.
  LogFilter(std::string_view spec, Names names);

  /// The finest level that passes; empty if none does. `component` is in lower case.
  std::optional<LogLevel> level_of(std::string_view component) const;

  /// A complaint for each name that is neither ours nor among those that have spoken.
  std::vector<std::string> unknown_names(const std::vector<std::string>& spoken) const;

private:
  std::map<std::string, std::optional<LogLevel>, std::less<>> levels_; // "" is every component
};

} // namespace laegis
