#pragma once

#include <nlohmann/json_fwd.hpp>

#include <string>
#include <string_view>

namespace laegis {

using Json = nlohmann::ordered_json;

// The parser and the serialiser are slow to compile, so the rest of the platform comes here.

/// Throws a Json::exception if the text is not JSON.
Json json_from(std::string_view text);
/// For such a text, this gives a value that `is_discarded`.
Json json_or_discarded(std::string_view text);

std::string to_line(const Json& json);
/// Indented, with each array of counts on one line.
std::string to_text(const Json& json);

} // namespace laegis
