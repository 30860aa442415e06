#pragma once

#include "platform/scenario/setup.h"

namespace laegis {

class Stats;

/// A warning for each of the user's own keys that cannot have changed a run that has ended well.
std::vector<std::string> unused_key_warnings(const Setup& setup, const Stats& stats);

/// The key that such a warning is about. Nothing for any other warning.
std::optional<std::string> unused_key_in(const std::string& warning);

} // namespace laegis
