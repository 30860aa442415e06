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

enum class Shelf : std::uint8_t { presets, schemes, scenarios };

std::vector<std::string> shipped_names(Shelf shelf);
/// Null if there is none. Letter case does not matter.
const ShippedFile* find_shipped(Shelf shelf, std::string_view name);

} // namespace laegis
