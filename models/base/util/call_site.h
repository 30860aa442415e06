#pragma once

#include <source_location>
#include <string>
#include <string_view>

namespace laegis {

using CallSite = std::source_location;

/// As "channel.h:15".
inline std::string to_text(const CallSite& site) {
  const std::string_view path = site.file_name();
  return std::string{path.substr(path.rfind('/') + 1)} + ':' + std::to_string(site.line());
}

} // namespace laegis
