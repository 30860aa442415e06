#include "platform/scenario/scenario.h"

#include "models/base/errors.h"
#include "models/base/text.h"
#include "platform/scenario/input_file.h"
#include "platform/scenario/stored_result.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace laegis {
namespace {

namespace fs = std::filesystem;

Layer layer_of(Shelf shelf) {
  constexpr std::array layers{Layer::preset, Layer::scheme, Layer::file};
  return layers.at(static_cast<std::size_t>(shelf));
}

bool has_extension(const std::string& name, std::string_view extension) {
  return normalised(name).ends_with(extension);
}

Document load_file(const fs::path& path, Layer layer) {
  Document document = parse_toml(read_input(path, toml_size_limit), path, layer);
  if (document.settings.empty() && document.injections.empty()) {
    throw InputError(path.string() + ": the file sets nothing");
  }
  return document;
}

Setting parse_assignment(const std::string& assignment) {
  const std::size_t equals = assignment.find('=');
  if (equals == std::string::npos || equals == 0) {
    throw InputError(fmt::format("--set {}: expected KEY=VALUE", assignment));
  }
  std::string value = assignment.substr(equals + 1);
  if (value.size() >= 2 && value.starts_with('"') && value.ends_with('"')) {
    value = value.substr(1, value.size() - 2); // as it would stand in a file
  }
  return {normalised(assignment.substr(0, equals)), value, "--set"};
}

} // namespace

Document load_shipped(Shelf shelf, std::string_view name) {
  constexpr std::array kinds{"preset", "scheme", "scenario"};
  const ShippedFile* file = find_shipped(shelf, name);
  if (file == nullptr) {
    throw InputError(
        unknown_choice(kinds.at(static_cast<std::size_t>(shelf)), name, shipped_names(shelf)));
  }
  Document document = parse_toml(file->text, std::string{file->path}, layer_of(shelf));
  document.name = normalised(name);
  return document;
}

Scenario::Scenario(const std::string& source, const std::vector<std::string>& sets) {
  if (has_extension(source, ".json")) {
    earlier_result_ = read_input(source, result_size_limit);
    add(parse_result(earlier_result_, source));
  } else if (!source.empty()) {
    add(load(source));
  }
  for (const std::string& assignment : sets) {
    Setting setting = parse_assignment(assignment);
    if (!earlier_result_.empty() && (setting.key == "preset" || setting.key == "scheme")) {
      throw InputError(fmt::format("--set: {0}: a result sets every key, so another {0} would "
                                   "change nothing; start from a scenario",
                                   setting.key));
    }
    add(std::move(setting));
  }
}

Document Scenario::load(const std::string& source) {
  std::error_code ignored;
  const fs::path path{source};
  const bool is_path =
      path.has_parent_path() || path.has_extension() || fs::is_regular_file(path, ignored);
  folder_ = path.parent_path();
  return is_path ? load_file(path, Layer::file) : load_shipped(Shelf::scenarios, source);
}

void Scenario::add(Document document) {
  for (Setting& setting : document.settings) {
    add(std::move(setting));
  }
  injections_ = std::move(document.injections);
}

void Scenario::add(Setting setting) {
  if (setting.key == "preset") {
    preset_ = std::move(setting);
  } else if (setting.key == "scheme") {
    scheme_ = std::move(setting);
  } else {
    settings_.push_back(std::move(setting));
  }
}

Document Scenario::load_bundle(Shelf shelf, const Setting& choice) const {
  try {
    if (!has_extension(choice.text, ".toml")) {
      return load_shipped(shelf, choice.text);
    }
    Document document; // a result holds all that the user's own file set, and needs it no more
    if (earlier_result_.empty()) {
      document =
          load_file((choice.layer == Layer::file ? folder_ : "") / choice.text, layer_of(shelf));
    }
    document.name = choice.text;
    return document;
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}: {}", choice.place, choice.key, error.what()));
  }
}

Setup Scenario::resolve(const Setting& scheme_choice, bool with_own_settings) const {
  Document preset = load_bundle(Shelf::presets, preset_);
  Document scheme = load_bundle(Shelf::schemes, scheme_choice);
  std::vector<Setting> settings = preset.settings;
  settings.insert(settings.end(), scheme.settings.begin(), scheme.settings.end());
  if (with_own_settings) {
    settings.insert(settings.end(), settings_.begin(), settings_.end());
  }
  Setup setup{std::move(preset), std::move(scheme), Config{settings}, injections_};
  if (!injections_.empty() && setup.config.entry("data").value.text != "real") {
    setup.config.refuse("data", "must be real for the injection at " + injections_.front().place);
  }
  return setup;
}

Setup Scenario::resolve() const { return resolve(scheme_, true); }

std::vector<Setup> Scenario::resolve_each(const std::vector<std::string>& schemes) const {
  if (!earlier_result_.empty()) {
    throw InputError("a result sets every key, so it cannot run under several schemes; start from "
                     "a scenario");
  }
  if (scheme_.place == "--set") {
    throw InputError("--set: scheme: name the schemes to compare with --schemes");
  }
  std::vector<Setting> choices;
  std::map<std::string, std::set<std::string>> values;
  for (const std::string& scheme : schemes) {
    const Setup bare = resolve(choices.emplace_back(Setting{"scheme", scheme, "--schemes"}), false);
    for (const auto& [key, entry] : bare.config.entries()) {
      values[key].insert(entry.value.text);
    }
  }
  for (const Setting& setting : settings_) {
    if (const std::set<std::string>& found = values[setting.key]; found.size() > 1) {
      throw InputError(fmt::format("{}: {}: the schemes differ in this key ({}), so setting it "
                                   "would blur the comparison",
                                   setting.place, setting.key, join({found.begin(), found.end()})));
    }
  }
  std::vector<Setup> setups;
  for (const Setting& choice : choices) {
    Setup setup = resolve(choice, true);
    if (std::ranges::any_of(
            setups, [&](const Setup& each) { return each.scheme.name == setup.scheme.name; })) {
      throw InputError(fmt::format("--schemes: {} is named twice", setup.scheme.name));
    }
    setups.push_back(std::move(setup));
  }
  return setups;
}

} // namespace laegis
