#include "platform/scenario/catalogue.h"

#include "models/base/util/errors.h"
#include "models/base/util/text.h"

#include <algorithm>
#include <filesystem>

namespace laegis {
namespace {

Shelf shelf_of(const ShippedFile& file) {
  if (file.path.starts_with("presets/")) {
    return Shelf::presets;
  }
  if (file.path.starts_with("studies/")) {
    return Shelf::studies;
  }
  return file.path.starts_with("schemes/") ? Shelf::schemes : Shelf::scenarios;
}

std::string name_of(const ShippedFile& file) { return std::filesystem::path{file.path}.stem(); }

} // namespace

std::vector<std::string> shipped_names(Shelf shelf) {
  std::vector<std::string> names;
  for (const ShippedFile& file : shipped_files()) {
    if (shelf_of(file) == shelf) {
      names.push_back(name_of(file));
    }
  }
  std::ranges::sort(names);
  return names;
}

const ShippedFile& find_shipped(Shelf shelf, std::string_view name) {
  for (const ShippedFile& file : shipped_files()) {
    if (shelf_of(file) == shelf && name_of(file) == normalised(name)) {
      return file;
    }
  }
  constexpr std::array kinds{"preset", "scheme", "scenario", "study"};
  throw InputError(
      unknown_choice(kinds.at(static_cast<std::size_t>(shelf)), name, shipped_names(shelf)));
}

} // namespace laegis
