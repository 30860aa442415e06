#pragma once

#include "platform/io/json.h"

#include <filesystem>

namespace laegis {

/// Of two results, two comparisons or two sweeps' folders: which parameters differ, and where the
/// time moved. Returns what `laegis diff --json` writes.
Json difference_of(const std::filesystem::path& a, const std::filesystem::path& b);

} // namespace laegis
