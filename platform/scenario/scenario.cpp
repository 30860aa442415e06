#include "platform/scenario/scenario.h"

#include "models/base/util/errors.h"
#include "models/base/util/text.h"
#include "platform/io/input_guard.h"
#include "platform/scenario/instances.h"
#include "platform/scenario/stored_result.h"

#include <fmt/format.h>

#include <algorithm>

namespace laegis {
namespace {

namespace fs = std::filesystem;

bool is_path(const std::string& key) {
  return std::ranges::any_of(Registry::instance().declarations(), [&](const Declaration* each) {
    return each->key == without_instance(key) && each->kind == Kind::path;
  });
}

// Config drops the keys that a scheme's choice of model excludes, so the choice is made one.
void choose_as_a_scheme_does(const std::string& key, std::vector<Setting>& settings) {
  const auto last = std::ranges::find(settings.rbegin(), settings.rend(), key, &Setting::key);
  if (last != settings.rend()) {
    last->layer = Layer::scheme;
    return;
  }
  for (const Declaration* declaration : Registry::instance().declarations()) {
    if (declaration->key == key && declaration->owner == every_model) {
      settings.push_back({key, std::string{declaration->fallback}, "default", Layer::scheme});
    }
  }
}

} // namespace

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

Scenario::Scenario(const std::string& source, const std::vector<std::string>& sets,
                   const fs::path& folder) {
  const fs::path path = folder / source;
  if (has_extension(source, ".json")) {
    *this = repeating(read_guarded(path, result_size_limit), path);
  } else if (names_a_file(source, folder)) {
    add_document(load_document(ShippedCategory::scenarios, path), path.parent_path());
  } else if (!source.empty()) {
    add_document(load_shipped(ShippedCategory::scenarios, source));
  }
  for (const std::string& assignment : sets) {
    Setting setting = parse_assignment(assignment);
    if (!earlier_result_.empty() && (setting.key == "preset" || setting.key == "scheme")) {
      throw InputError(fmt::format("--set: {0}: a result sets every key, so another {0} would "
                                   "change nothing; start from a scenario",
                                   setting.key));
    }
    add({std::move(setting)});
  }
}

Scenario Scenario::repeating(std::string result, const std::string& source) {
  Scenario scenario;
  scenario.add_document(parse_result(result, source));
  scenario.earlier_result_ = std::move(result);
  return scenario;
}

void Scenario::add_document(Document document, const fs::path& folder) {
  for (Setting& setting : document.settings) {
    add({std::move(setting), folder});
  }
  recorded_traces_ = std::move(document.traces);
  recorded_warnings_ = std::move(document.warnings);
  injections_ = std::move(document.injections);
  description_ = std::move(document.description);
}

void Scenario::add(LocatedSetting setting) {
  if (setting.key == "preset") {
    preset_ = std::move(setting);
  } else if (setting.key == "scheme") {
    scheme_ = std::move(setting);
  } else {
    if (is_path(setting.key) && !setting.text.empty()) {
      setting.text = fs::absolute(setting.folder / setting.text).lexically_normal();
      recorded_traces_.clear(); // the user has replaced what a result was made from
    }
    settings_.push_back(std::move(setting));
  }
}

std::string Scenario::take_scheme() {
  scheme_.place = "default";
  return has_extension(scheme_.text, ".toml") ? (scheme_.folder / scheme_.text).string()
                                              : scheme_.text;
}

void Scenario::forget(std::string_view prefix) {
  std::erase_if(settings_, [&](const Setting& setting) { return setting.key.starts_with(prefix); });
}

Document Scenario::load_preset_or_scheme(ShippedCategory category,
                                         const LocatedSetting& choice) const {
  try {
    if (!has_extension(choice.text, ".toml")) {
      return load_shipped(category, choice.text);
    }
    Document document; // a result holds all that the user's own file set, and needs it no more
    if (earlier_result_.empty()) {
      document = load_document(category, choice.folder / choice.text);
    }
    document.name = choice.text;
    return document;
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}: {}", choice.place, choice.key, error.what()));
  }
}

const Document& Scenario::preset_or_scheme(ShippedCategory category,
                                           const LocatedSetting& choice) const {
  const DocumentCache::key_type key{category, choice.folder, choice.text};
  if (!documents_->contains(key)) {
    documents_->emplace(key, load_preset_or_scheme(category, choice));
  }
  return documents_->at(key);
}

Setup Scenario::resolve(const LocatedSetting& scheme_choice, bool with_own_settings) const {
  const Document& preset = preset_or_scheme(ShippedCategory::presets, preset_);
  const Document& scheme = preset_or_scheme(ShippedCategory::schemes, scheme_choice);
  std::vector<Setting> settings = preset.settings;
  settings.insert(settings.end(), scheme.settings.begin(), scheme.settings.end());
  if (with_own_settings) {
    settings.insert(settings.end(), settings_.begin(), settings_.end());
  }
  for (const std::string& key : varied_) {
    if (key.ends_with(".model")) {
      choose_as_a_scheme_does(key, settings);
    }
  }
  Setup setup{preset, scheme, machine_config(settings), injections_};
  tenancies_of(setup.config); // a mistake in them is found now
  if (!injections_.empty() && setup.config.entry("data").value.text != "real") {
    setup.config.refuse("data", "must be real for the injection at " + injections_.front().place);
  }
  for (const auto& [key, entry] : setup.config.all_entries()) {
    if (entry.declaration->kind == Kind::path) {
      guard_input(entry.value.text);
    }
  }
  setup.provenance.warnings = recorded_warnings_;
  if (earlier_result_.empty()) { // a result sets every key
    for (const Setting& setting : settings_) {
      setup.provenance.own_keys.push_back(setting.key);
    }
    if (const std::optional<std::string> warning = uncalibrated_warning(preset, setup.config)) {
      setup.provenance.warnings.push_back(*warning);
    }
  }
  return setup;
}

Setup Scenario::resolve() const {
  for (const InputFile& trace : recorded_traces_) {
    guard_input(trace.path);
    if (const std::optional<std::string> sha256 = hash_of_input(trace.path);
        sha256 != trace.sha256) {
      throw InputError(
          fmt::format("{}: the result was made from this file, which {}", trace.path.string(),
                      sha256.value_or("").empty() ? "cannot be read" : "has changed since"));
    }
  }
  return resolve(scheme_, true);
}

void Scenario::check_comparable(const std::vector<LocatedSetting>& schemes) const {
  std::map<std::string, std::set<std::string>> values;
  for (const LocatedSetting& scheme : schemes) {
    const Setup bare = resolve(scheme, false);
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
}

std::vector<Setup> Scenario::resolve_each(const std::vector<std::string>& schemes) const {
  if (!earlier_result_.empty()) {
    throw InputError("a result sets every key, so it cannot run under several schemes; start from "
                     "a scenario");
  }
  if (scheme_.place == "--set") {
    throw InputError("--set: scheme: name the schemes to compare with --schemes");
  }
  std::vector<LocatedSetting> choices;
  choices.reserve(schemes.size());
  for (const std::string& scheme : schemes) {
    choices.push_back({{"scheme", scheme, "--schemes"}});
  }
  check_comparable(choices);
  std::vector<Setup> setups;
  for (const LocatedSetting& choice : choices) {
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
