#pragma once

#include <string>
#include <vector>

/// What `laegis init` writes: small projects that work as they stand.
namespace laegis::starter {

struct File {
  std::string name;
  std::string text;
};

struct Project {
  std::vector<File> files;
  std::vector<std::string> commands; // to try in its folder
};

/// "scenario", "study", "workload", and each seam's key.
std::vector<std::string> kinds();
/// Throws an InputError that lists the kinds.
Project project_for(const std::string& kind);

} // namespace laegis::starter
