#pragma once

#include "models/base/config/config.h"

#include <filesystem>

namespace laegis {

/// The files and folders that a run's parameters name, as they are before it.
class ParameterFiles {
public:
  explicit ParameterFiles(const Config& config);

  /// Those that the run has not made or written to, and so may have read or looked for.
  std::vector<Path> inputs() const;

private:
  std::map<std::string, std::filesystem::file_time_type> written_;
};

} // namespace laegis
