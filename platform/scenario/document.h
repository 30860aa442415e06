#pragma once

#include "platform/scenario/injection.h"
#include "platform/scenario/input_file.h"

namespace laegis {

/// The contents of a preset, a scheme or a scenario.
struct Document {
  std::string name;
  std::string description;
  std::vector<Setting> settings; // with flat, lower-case keys
  std::optional<Setting> base;   // the preset or scheme that it starts from
  std::vector<Injection> injections;
  std::vector<Setting> plugins;      // their paths, relative to the file
  std::vector<InputFile> traces;     // that a result was made from
  std::vector<std::string> warnings; // of a result, that still hold when it is repeated
};

inline constexpr Bytes toml_size_limit = 256_KiB;

/// `source` names the text in error messages.
Document parse_toml(std::string_view text, const std::string& source, Layer layer);

} // namespace laegis
