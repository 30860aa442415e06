#pragma once

#include <string_view>

namespace laegis {

inline constexpr int result_format = 1;

/// The release and the commit.
std::string_view version();

} // namespace laegis
