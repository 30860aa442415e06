#pragma once

#include "models/base/util/errors.h"
#include "platform/cli/common/arguments.h"

#include <optional>

/// The values of a command's options.
namespace laegis::cli {

/// Empty if the option was not given. An error from `parse` gets the option's name.
template <class Parse>
auto parse_option(const Arguments& arguments, const std::string& option, Parse parse)
    -> std::optional<decltype(parse(option))> {
  const auto given = arguments.options.find(option);
  if (given == arguments.options.end()) {
    return std::nullopt;
  }
  try {
    return parse(given->second);
  } catch (const InputError& error) {
    throw InputError((option == "jobs" ? "-j" : "--" + option) + ": " + error.what());
  }
}

/// What commas part.
std::optional<std::vector<std::string>> list_option(const Arguments& arguments,
                                                    const std::string& option);
std::optional<unsigned> jobs_of(const Arguments& arguments);

/// The name of the subject's file, or else `otherwise`.
std::string title_of(const Arguments& arguments, const std::string& otherwise);

} // namespace laegis::cli
