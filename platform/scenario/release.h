#pragma once

#include "platform/io/json.h"

#include <optional>
#include <string_view>

namespace laegis {

inline constexpr int result_format = 1;

/// The release and the commit.
std::string_view version();
/// The release alone, such as "0.1.0".
std::string this_release();
/// The release that wrote `result`, if it names one that is not this one.
std::optional<std::string> other_release(const Json& result);

} // namespace laegis
