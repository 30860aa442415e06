#pragma once

#include "models/base/units.h"

#include <filesystem>
#include <string>

namespace laegis {

/// The whole of a small file. Throws an InputError if it is missing, empty or past `limit`.
std::string read_input(const std::filesystem::path& path, Bytes limit);

} // namespace laegis
