#include "platform/scenario/release.h"

#include <nlohmann/json.hpp>

namespace laegis {
namespace {

std::string release_in(std::string_view version) {
  return std::string{version.substr(0, version.find_first_not_of("0123456789."))};
}

} // namespace

std::string this_release() { return release_in(version()); }

std::optional<std::string> other_release(const Json& result) {
  const auto found = result.find("version");
  const std::string release =
      found != result.end() && found->is_string() ? release_in(found->get<std::string>()) : "";
  return release.empty() || release == this_release() ? std::nullopt : std::optional{release};
}

} // namespace laegis
