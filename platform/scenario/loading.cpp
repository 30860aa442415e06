#include "platform/scenario/loading.h"

#include "models/base/util/errors.h"
#include "models/base/util/text.h"
#include "platform/scenario/plugins.h"
#include "platform/scenario/setup.h"

#include <fmt/format.h>

#include <set>

namespace laegis {
namespace {

namespace fs = std::filesystem;

Layer layer_of(ShippedCategory category) {
  constexpr std::array layers{Layer::preset, Layer::scheme, Layer::file};
  return layers.at(static_cast<std::size_t>(category));
}

Document load_alone(ShippedCategory category, const fs::path& path) {
  Document document = parse_toml(read_guarded(path, toml_size_limit), path, layer_of(category));
  if (document.settings.empty() && document.injections.empty() && document.plugins.empty() &&
      !document.base) {
    throw InputError(path.string() + ": the file sets nothing");
  }
  for (const Setting& plugin : document.plugins) {
    load_plugin(path.parent_path() / plugin.text, plugin.place);
  }
  return document;
}

std::set<std::string> fitted_keys() {
  std::set<std::string> keys;
  for (const std::string& name : shipped_names(ShippedCategory::presets)) {
    for (const Setting& setting : load_shipped(ShippedCategory::presets, name).settings) {
      if (mark_of(setting) == "fitted") {
        keys.insert(setting.key);
      }
    }
  }
  return keys;
}

} // namespace

bool has_extension(const std::string& name, std::string_view extension) {
  return normalised(name).ends_with(extension);
}

Document load_shipped(ShippedCategory category, std::string_view name) {
  const ShippedFile& file = find_shipped(category, name);
  Document document = parse_toml(file.text, std::string{file.path}, layer_of(category));
  document.name = normalised(name);
  if (const std::optional<Setting> base = std::exchange(document.base, std::nullopt)) {
    const Document under = load_shipped(category, base->text);
    document.settings.insert(document.settings.begin(), under.settings.begin(),
                             under.settings.end());
  }
  return document;
}

Document load_document(ShippedCategory category, const fs::path& path) {
  constexpr int most_bases = 16;
  Document document = load_alone(category, path);
  fs::path folder = path.parent_path();
  int depth = 0;
  for (std::optional<Setting> next = document.base; next;) {
    const Setting base = *next;
    try {
      if (++depth > most_bases) {
        throw InputError(fmt::format("the bases form a circle, or are more than {}", most_bases));
      }
      const fs::path file = folder / base.text;
      const Document under = has_extension(base.text, ".toml") ? load_alone(category, file)
                                                               : load_shipped(category, base.text);
      document.settings.insert(document.settings.begin(), under.settings.begin(),
                               under.settings.end());
      folder = file.parent_path();
      next = under.base;
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: base: {}", base.place, error.what()));
    }
    if (has_extension(base.text, ".toml") && !next) {
      document.base.reset(); // it rests on nothing that is shipped
    }
  }
  return document;
}

std::optional<std::string> uncalibrated_warning(const Document& preset, const Config& config) {
  if (preset.base || !has_extension(preset.name, ".toml")) {
    return std::nullopt;
  }
  static const std::set<std::string> fitted = fitted_keys();
  std::vector<std::string> unset;
  for (const auto& [key, entry] : config.entries()) {
    if (entry.source.layer == Layer::fallback && fitted.contains(key)) {
      unset.push_back(key);
    }
  }
  if (unset.empty()) {
    return std::nullopt;
  }
  return fmt::format("the preset {} has no shipped base, so these fitted values take uncalibrated "
                     "defaults: {}. Start it with base = \"isca26\" or base = \"h100\"",
                     preset.name, join(unset));
}

bool is_uncalibrated_warning(const std::string& warning) {
  return warning.starts_with("the preset ") &&
         warning.find(" has no shipped base") != std::string::npos;
}

} // namespace laegis
