#pragma once

#include <cstdlib>
#include <string>

namespace laegis {

/// Unlike the standard function, it names a folder that is missing too, so that an error can.
inline std::string temporary_folder() {
  const char* chosen = std::getenv("TMPDIR");
  return chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
}

} // namespace laegis
