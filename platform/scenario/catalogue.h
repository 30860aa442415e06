#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace laegis {

/// A TOML file of scenarios/, compiled in so that it is found from any folder.
struct ShippedFile {
  std::string_view path; // such as "schemes/ideal.toml"
  std::string_view text;
};

std::span<const ShippedFile> shipped_files();

enum class ShippedCategory : std::uint8_t { presets, schemes, scenarios, studies };

std::vector<std::string> shipped_names(ShippedCategory category);
/// Letter case does not matter. Throws an InputError that lists the names.
const ShippedFile& find_shipped(ShippedCategory category, std::string_view name);

} // namespace laegis
