#pragma once

#include "platform/report/findings/findings.h"

#include <filesystem>
#include <span>

namespace laegis {

/// A table or the report, which a sweep makes from its results.
struct GeneratedFile {
  const char* name;
  std::string (*make)(const Findings&);
  std::string_view start;    // every release's begins with this
  std::string_view hallmark; // and holds this
  bool needs_seeds = false;

  bool applies_to(const Findings& findings) const { return !needs_seeds || findings.axis("seed"); }
  /// By its contents, a sweep could have written the file.
  bool recognises(const std::filesystem::path& file) const;
};

std::span<const GeneratedFile> generated_files();

} // namespace laegis
