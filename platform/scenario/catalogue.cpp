#include "platform/scenario/catalogue.h"

#include "models/base/util/errors.h"
#include "models/base/util/text.h"

#include <algorithm>
#include <filesystem>

namespace laegis {
namespace {

ShippedCategory category_of(const ShippedFile& file) {
  if (file.path.starts_with("presets/")) {
    return ShippedCategory::presets;
  }
  if (file.path.starts_with("studies/")) {
    return ShippedCategory::studies;
  }
  return file.path.starts_with("schemes/") ? ShippedCategory::schemes : ShippedCategory::scenarios;
}

std::string name_of(const ShippedFile& file) { return std::filesystem::path{file.path}.stem(); }

} // namespace

std::vector<std::string> shipped_names(ShippedCategory category) {
  std::vector<std::string> names;
  for (const ShippedFile& file : shipped_files()) {
    if (category_of(file) == category) {
      names.push_back(name_of(file));
    }
  }
  std::ranges::sort(names);
  return names;
}

const ShippedFile& find_shipped(ShippedCategory category, std::string_view name) {
  for (const ShippedFile& file : shipped_files()) {
    if (category_of(file) == category && name_of(file) == normalised(name)) {
      return file;
    }
  }
  constexpr std::array kinds{"preset", "scheme", "scenario", "study"};
  throw InputError(
      unknown_choice(kinds.at(static_cast<std::size_t>(category)), name, shipped_names(category)));
}

} // namespace laegis
