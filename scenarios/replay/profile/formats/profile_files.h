#pragma once

#include "scenarios/replay/profile/formats/profile.h"

namespace laegis::nsys {

/// One file, whose extension gives its format, or the two CSV reports.
class ProfileFiles {
public:
  /// Refuses what is missing or is of no format that we read. The two may be the same file.
  ProfileFiles(std::string calls, std::string work);

  Profile read() const;

private:
  enum class Format : std::uint8_t { csv, sqlite, kineto };

  static Format format_of(const std::string& file);

  std::string calls_;
  std::string work_;
  Format format_;
};

} // namespace laegis::nsys
