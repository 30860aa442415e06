#pragma once

#include "models/base/units.h"

#include <filesystem>
#include <string>

namespace laegis {

/// The whole of a small file. Throws an InputError if it is missing, empty or past `limit`.
std::string read_input(const std::filesystem::path& path, Bytes limit);

/// Whether `source`, as written in `folder`, is a path and not the name of something shipped.
bool names_a_file(const std::filesystem::path& source, const std::filesystem::path& folder = {});

} // namespace laegis
