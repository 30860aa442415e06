#include "platform/scenario/plugins.h"

#include "models/base/config/registry.h"
#include "models/base/util/errors.h"
#include "platform/io/input_guard.h"

#include <boost/core/demangle.hpp>
#include <boost/dll/library_info.hpp>
#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstring>

namespace laegis {
namespace {

namespace fs = std::filesystem;

std::vector<InputFile>& plugins() {
  static std::vector<InputFile> loaded;
  return loaded;
}

bool is_loaded(const std::string& sha256) {
  return std::ranges::find(plugins(), sha256, &InputFile::sha256) != plugins().end();
}

std::string hash_of_library(const fs::path& path) {
  std::error_code error;
  if (!fs::is_regular_file(path, error)) {
    throw InputError("cannot read: " + (error ? error.message() : "it is not a file"));
  }
  const std::optional<std::string> sha256 = hash_of_file(path);
  if (!sha256) {
    throw InputError(std::string{"cannot read: "} + std::strerror(errno));
  }
  return *sha256;
}

void check_interface(const fs::path& path) {
  constexpr std::string_view ours = LAEGIS_INTERFACE_SECTION;
  constexpr std::string_view prefix = ours.substr(0, ours.rfind('_') + 1);
  std::vector<std::string> sections;
  try {
    sections = boost::dll::library_info{path.string()}.sections();
  } catch (const std::exception&) {
    throw InputError("it is not a whole shared library for this kind of machine");
  }
  std::erase_if(sections, [&](const std::string& name) { return !name.starts_with(prefix); });
  if (sections.empty()) {
    throw InputError("it is not a plug-in: it was built without any of the platform's seams");
  }
  for (const std::string& theirs : sections) {
    if (theirs != ours) {
      throw InputError(fmt::format("it was built for interface version {}, and this program has "
                                   "version {}; build it again",
                                   theirs.substr(prefix.size()), ours.substr(prefix.size())));
    }
  }
}

/// The loader ends its message with the symbol that it missed.
std::string with_name_demangled(const std::string& message) {
  const std::size_t name = message.rfind(" _Z");
  return name == std::string::npos
             ? message
             : message.substr(0, name + 1) + boost::core::demangle(&message[name + 1]);
}

/// Otherwise a wrong default would wait until its model is chosen, and name no library.
void check_defaults() {
  const Registry& registry = Registry::instance();
  for (const Declaration* declaration : registry.declarations()) {
    try {
      registry.parse(*declaration, declaration->fallback);
    } catch (const InputError& error) {
      throw InputError(fmt::format("the default of {}: {}", declaration->key, error.what()));
    }
  }
}

void load(const fs::path& path, const std::optional<std::string>& wanted_sha256) {
  const std::string sha256 = hash_of_library(path);
  guard_input(path);
  if (sha256 != wanted_sha256.value_or(sha256)) {
    throw InputError("it has changed since the result was made");
  }
  if (is_loaded(sha256)) {
    return;
  }
  check_interface(path);
  const fs::path absolute = fs::canonical(path);
  // Never closed, since the registry points into it. Local, or two plug-ins that each have a class
  // of one name would both run the first one's code.
  if (dlopen(absolute.c_str(), RTLD_NOW | RTLD_LOCAL) == nullptr) {
    throw InputError("cannot load: " + with_name_demangled(dlerror()));
  }
  Registry::instance().check();
  check_defaults();
  plugins().push_back({absolute, sha256});
}

void load_for(const std::string& place, const fs::path& path,
              const std::optional<std::string>& wanted_sha256) {
  try {
    load(path, wanted_sha256);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: plug-in {}: {}", place, path.string(), error.what()));
  }
}

} // namespace

void load_plugin(const fs::path& path, const std::string& place) {
  load_for(place, path, std::nullopt);
}

void reload_plugin(const InputFile& plugin, const std::string& place,
                   const std::optional<std::string>& other_release) {
  const fs::path name = plugin.path.filename();
  const auto is_rebuilt = [&](const InputFile& given) { return given.path.filename() == name; };
  // --plugin may have found it in another place.
  if (is_loaded(plugin.sha256) || (other_release && std::ranges::any_of(plugins(), is_rebuilt))) {
    return;
  }
  try {
    load_for(place, plugin.path, plugin.sha256);
  } catch (const InputError& error) {
    if (!other_release) {
      throw;
    }
    throw InputError(fmt::format("{}. The result is of release {}, so build {} again for this one, "
                                 "and give it with --plugin",
                                 error.what(), *other_release, name.string()));
  }
}

const std::vector<InputFile>& loaded_plugins() { return plugins(); }

} // namespace laegis
