#pragma once

#include <filesystem>

/// The files that this process must not write over, under whatever name.
namespace laegis {

/// A folder stands for the files that are in it. What does not exist is passed over.
void guard_input(const std::filesystem::path& path);
bool is_guarded_input(const std::filesystem::path& path);

} // namespace laegis
