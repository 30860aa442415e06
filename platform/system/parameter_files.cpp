#include "platform/system/parameter_files.h"

namespace laegis {
namespace {

/// Nothing for a pipe or a device, which hashing would drain.
std::optional<std::filesystem::file_time_type> last_write_to(const std::string& path) {
  namespace fs = std::filesystem;
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (!path.empty() && status.type() == fs::file_type::not_found) {
    return fs::file_time_type::min();
  }
  if (!fs::is_regular_file(status) && !fs::is_directory(status)) {
    return std::nullopt;
  }
  return fs::last_write_time(path, error);
}

} // namespace

ParameterFiles::ParameterFiles(const Config& config) {
  for (const auto& [key, entry] : config.all_entries()) {
    if (entry.declaration->kind == Kind::path) {
      if (const auto written = last_write_to(entry.value.text)) {
        written_.emplace(entry.value.text, *written);
      }
    }
  }
}

std::vector<Path> ParameterFiles::inputs() const {
  std::vector<Path> unchanged;
  for (const auto& [path, written] : written_) {
    if (last_write_to(path) == written) {
      unchanged.push_back({path});
    }
  }
  return unchanged;
}

} // namespace laegis
