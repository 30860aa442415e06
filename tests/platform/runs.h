#pragma once

#include "platform/system/result.h"
#include "tests/support/catch.h"

#include <nlohmann/json.hpp>

#include <filesystem>

namespace laegis::test {

using Sets = std::vector<std::string>;

/// For the conformance kit, so that no verdict depends on the speed of the host or of the build.
inline constexpr Time ample_patience = 1000s;

/// One run in a process of its own. Models that the test program registers are there too.
Json run(const Sets& sets, const std::string& scenario = "");

/// Loads a library that tests/CMakeLists.txt builds, and returns the option that names it.
std::string load_test_plugin(const std::string& name);

inline Sets operator+(Sets sets, const Sets& more) {
  sets.insert(sets.end(), more.begin(), more.end());
  return sets;
}

inline Count counter(const Json& result, const std::string& name) {
  return result.at("counters").at(name);
}

/// A temporary folder, in which the real program can be run.
class Folder {
public:
  struct Exit {
    int status;
    std::string out;
    std::string err;
  };

  Folder();
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder();

  std::string path(const std::string& name) const { return root_ / name; }
  /// Returns the file's path.
  std::string write(const std::string& name, const std::string& text) const;
  std::string read(const std::string& name) const;
  std::vector<std::string> files() const;

  /// Runs `laegis ARGUMENTS` here, through the shell, after `prefix` if there is one.
  Exit laegis(const std::string& arguments, const std::string& prefix = "") const;

private:
  std::filesystem::path root_;
};

} // namespace laegis::test
