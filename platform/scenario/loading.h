#pragma once

#include "platform/scenario/catalogue.h"
#include "platform/scenario/document.h"

/// Presets, schemes and scenarios, from files or by their shipped names.
namespace laegis {

/// Throws an InputError that lists the names.
Document load_shipped(ShippedCategory category, std::string_view name);
/// Loads its plug-ins too. The settings of its `base`, and of that one's, come before its own.
Document load_document(ShippedCategory category, const std::filesystem::path& path);

bool has_extension(const std::string& name, std::string_view extension);

/// For a user's preset that has no base: the fitted values that it leaves to their defaults.
std::optional<std::string> uncalibrated_warning(const Document& preset, const Config& config);
bool is_uncalibrated_warning(const std::string& warning);

} // namespace laegis
