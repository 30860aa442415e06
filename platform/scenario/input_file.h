#pragma once

#include "models/base/util/units.h"

#include <filesystem>
#include <optional>
#include <string>

namespace laegis {

/// The whole of a small file. Throws an InputError if it is missing, empty or past `limit`.
std::string read_input(const std::filesystem::path& path, Bytes limit);

/// The same for a file of the user's, which no output may then replace. "-" is standard input.
std::string read_guarded(const std::filesystem::path& path, Bytes limit);

/// A file that a run depends on.
struct InputFile {
  std::filesystem::path path;
  std::string sha256;
};

/// Its SHA-256, or nothing if it cannot be read.
std::optional<std::string> hash_of_file(const std::filesystem::path& path);

/// The same of a file, or of a folder's files and their names. Throws an InputError for a folder
/// of more than 100,000 entries. It is empty if there is no such file.
std::optional<std::string> hash_of_input(const std::filesystem::path& path);

/// Whether `source`, as written in `folder`, is a path and not the name of something shipped.
bool names_a_file(const std::filesystem::path& source, const std::filesystem::path& folder = {});

} // namespace laegis
