#include "models/base/config/config.h"

#include "models/base/util/errors.h"
#include "models/base/util/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace laegis {
namespace {

[[noreturn]] void fail(const Setting& setting, std::string_view cause) {
  throw InputError(fmt::format("{}: {}: {}", setting.place, setting.key, cause));
}

void check_quotes(Kind kind, bool quoted) {
  if (quoted && kind == Kind::count) {
    throw InputError("expected a whole number, without quotes");
  }
  if (quoted && kind == Kind::flag) {
    throw InputError("expected true or false, without quotes");
  }
}

Value parse(const Declaration& declaration, const Setting& setting) {
  try {
    Value value = Registry::instance().parse(declaration, setting.text);
    check_quotes(declaration.kind, setting.quoted);
    return value;
  } catch (const InputError& error) {
    fail(setting, error.what());
  }
}

const Declaration* find_declaration(std::string_view key) {
  for (const Declaration* declaration : Registry::instance().declarations()) {
    if (declaration->key == key) {
      return declaration;
    }
  }
  return nullptr;
}

// A key in the wrong table is nearer to its namesake than edit distance says.
std::string nearest_key(const std::string& typed) {
  const std::string last_word = fmt::format(".{}", typed.substr(typed.rfind('.') + 1));
  std::vector<std::string> keys{"preset", "scheme"};
  std::vector<std::string> namesakes;
  for (const Declaration* declaration : Registry::instance().declarations()) {
    keys.push_back(declaration->key);
    if (fmt::format(".{}", declaration->key).ends_with(last_word) ||
        declaration->key == model_key(typed)) {
      namesakes.push_back(declaration->key);
    }
  }
  return nearest(typed, namesakes.empty() ? keys : namesakes);
}

} // namespace

Config::Config(const std::vector<Setting>& settings) {
  Registry::instance().check();
  // Choosing a model brings in its parameters, and those may choose further models.
  const std::vector<const Declaration*> declarations = Registry::instance().declarations();
  for (std::size_t known = SIZE_MAX; known != entries_.size();) {
    known = entries_.size();
    for (const Declaration* declaration : declarations) {
      if (chosen(declaration->owner) && !entries_.contains(declaration->key)) {
        resolve(*declaration, settings);
      }
    }
  }
  for (const Setting& setting : settings) {
    if (!entries_.contains(setting.key)) {
      reject_or_drop(setting);
    }
  }
}

const Config::Entry& Config::entry(std::string_view key) const {
  const auto found = entries_.find(key);
  if (found == entries_.end()) {
    throw std::logic_error(fmt::format("{} is not a parameter of the chosen models", key));
  }
  return found->second;
}

void Config::refuse(std::string_view key, std::string_view cause) const {
  fail(entry(key).source, cause);
}

bool Config::chosen(Model model) const {
  if (model == every_model) {
    return true;
  }
  const auto choice = entries_.find(model_key(model.seam));
  return choice != entries_.end() && choice->second.value.text == model.name;
}

void Config::resolve(const Declaration& declaration, const std::vector<Setting>& settings) {
  Setting source{declaration.key, std::string{declaration.fallback}, "default", Layer::fallback};
  Value value = parse(declaration, source);
  for (const Setting& setting : settings) {
    if (setting.key == declaration.key) {
      value = parse(declaration, setting);
      source = setting;
    }
  }
  entries_.emplace(declaration.key, Entry{&declaration, std::move(value), std::move(source)});
}

const Config::Entry& Config::choice_that_excludes(Model owner) const {
  std::string key = model_key(owner.seam);
  while (!entries_.contains(key)) {
    key = model_key(find_declaration(key)->owner.seam);
  }
  return entry(key);
}

void Config::reject_or_drop(const Setting& setting) {
  const Declaration* declaration = find_declaration(setting.key);
  if (declaration == nullptr) {
    fail(setting, fmt::format("unknown key; did you mean '{}'?", nearest_key(setting.key)));
  }
  if (setting.layer == Layer::preset) {
    return; // a preset describes every variant of its machine
  }
  const Entry& choice = choice_that_excludes(declaration->owner);
  const std::string cause =
      fmt::format("{} is '{}', which has no such key", choice.declaration->key, choice.value.text);
  // One scenario runs under many schemes, so what a scheme chooses counts as a change of model.
  if (choice.source.layer <= setting.layer && choice.source.layer != Layer::scheme) {
    fail(setting, fmt::format("{}; it belongs to '{}'", cause, declaration->owner.name));
  }
  notes_.push_back(fmt::format("{}: {} is dropped: {}", setting.place, setting.key, cause));
}

} // namespace laegis
