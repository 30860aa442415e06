#pragma once

#include "platform/scenario/input_file.h"

#include <vector>

namespace laegis {

/// Loads a shared library, whose models then add themselves to the registry. One that is loaded
/// already, under any name, is passed over. `place` says who asked, in error messages.
void load_plugin(const std::filesystem::path& path, const std::string& place);

/// The same for a plug-in that a result lists, which must not have changed since.
/// Another release's library may never load again, so a loaded one of its name stands in for it.
void reload_plugin(const InputFile& plugin, const std::string& place,
                   const std::optional<std::string>& other_release);

/// In the order of loading, with absolute paths.
const std::vector<InputFile>& loaded_plugins();

} // namespace laegis
