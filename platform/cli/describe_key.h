#pragma once

#include "platform/io/json.h"

namespace laegis::cli {

/// The parameters that have this key, or that lie in the table of this name: each one's meaning,
/// limits and owner, and what the shipped presets and schemes make it. Empty if there are none.
Json declarations_of(const std::string& key);

std::string declarations_text(const Json& declarations);

} // namespace laegis::cli
