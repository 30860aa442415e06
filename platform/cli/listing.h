#pragma once

#include "platform/io/json.h"

#include <vector>

namespace laegis::cli {

/// What `laegis list` can show.
const std::vector<std::string>& list_names();
/// An array of objects, each with a `name` and a `description`. A model also has its `key`.
Json listing_of(const std::string& name);

} // namespace laegis::cli
