#pragma once

#include "models/base/util/units.h"

#include <string>
#include <vector>

namespace laegis::bench {

/// Writes the profile of a program that waits after every hundredth launch, as "csv", "sqlite" or
/// "json". Its files' names begin with `stem`. Returns the settings that replay it.
std::vector<std::string> write_profile(const std::string& stem, std::string_view format,
                                       Count launches);

} // namespace laegis::bench
