#pragma once

#include "platform/io/json.h"
#include "platform/scenario/document.h"

namespace laegis {

inline constexpr Bytes result_size_limit = 256_MiB;

/// The settings that repeat an earlier run. Loads the plug-ins that it had.
Document parse_result(std::string_view text, const std::string& source);

/// It has all the fields that tables are made from.
bool is_whole_result(const Json& result);

/// What `run` or `compare` wrote with `--json`, as it stands: none of its plug-ins is loaded.
Json read_results(const std::filesystem::path& path);

} // namespace laegis
