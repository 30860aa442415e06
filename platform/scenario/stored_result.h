#pragma once

#include "platform/scenario/document.h"

namespace laegis {

inline constexpr Bytes result_size_limit = 256_MiB;

/// The settings that repeat an earlier run. Loads the plug-ins that it had.
Document parse_result(std::string_view text, const std::string& source);

} // namespace laegis
