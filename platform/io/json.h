#pragma once

#include <nlohmann/json_fwd.hpp>

#include <string>

namespace laegis {

using Json = nlohmann::ordered_json;

/// Indented, with each array of counts on one line.
std::string to_text(const Json& json);

} // namespace laegis
