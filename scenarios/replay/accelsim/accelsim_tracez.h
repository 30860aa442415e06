#pragma once

#include "scenarios/replay/common/text_source.h"

namespace laegis::traces::accelsim {

/// A .tracez file as the text of a .traceg, so that one parser checks both.
std::unique_ptr<TextSource> open_tracez(const std::filesystem::path& path);

} // namespace laegis::traces::accelsim
