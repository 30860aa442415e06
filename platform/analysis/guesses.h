#pragma once

#include "models/base/config/config.h"

/// The values that are ours and not the machine's, and what else they might be.
namespace laegis {

/// "fitted" or "assumed", or "default" for a cost that no file gives. Empty for any other value.
std::string guess_mark_of(const Config::Entry& entry);

/// The value times `factor`, within its range; a flag's opposite if `factor` is above 1. Nothing
/// if that is the same value.
std::optional<std::string> scaled_value(const Config::Entry& entry, double factor);

} // namespace laegis
