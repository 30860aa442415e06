#include "models/base/config/config.h"

#include "models/base/util/errors.h"
#include "models/base/util/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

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

} // namespace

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

Config::Config(const std::vector<Setting>& settings) { apply(settings); }

Config Config::with_instances(const std::vector<Setting>& settings,
                              std::vector<Instance> instances) {
  Config config;
  config.instances_ = std::move(instances);
  config.apply(settings);
  return config;
}

void Config::apply(const std::vector<Setting>& settings) {
  Registry::instance().check();
  Assignments assignments;
  assignments.reserve(settings.size());
  for (const Setting& setting : settings) {
    assignments.push_back({setting.key, setting});
  }
  apply(std::move(assignments));
}

Config Config::of(const Instance& instance) const {
  Config scoped = *this;
  if (instances_.empty()) {
    return scoped;
  }
  Assignments assignments;
  Assignments own;
  for (const Assignment& each : assignments_) {
    const Instance* owner = instance_of(each.key);
    if (owner == nullptr || owner->kind != instance.kind) {
      assignments.push_back({each.key, each.setting, true});
    } else if (owner->index == instance.index) {
      own.push_back({plain_key(*owner, each), each.setting});
    }
  }
  assignments.insert(assignments.end(), own.begin(), own.end());
  std::erase_if(scoped.instances_,
                [&](const Instance& each) { return each.kind == instance.kind; });
  scoped.apply(std::move(assignments));
  for (auto& [key, entry] : scoped.entries_) {
    if (const auto outer = entries_.find(key); outer != entries_.end()) {
      entry.was_read = outer->second.was_read;
    }
  }
  return scoped;
}

Config Config::with(const std::map<std::string, std::string>& values) const {
  Config changed = *this;
  for (const auto& [key, text] : values) {
    if (const auto found = changed.entries_.find(key); found != changed.entries_.end()) {
      found->second.source.text = text;
      found->second.source.quoted = false;
      found->second.value = parse(*found->second.declaration, found->second.source);
      if (!instances_.empty()) {
        changed.assignments_.push_back({key, found->second.source});
      }
    }
  }
  return changed;
}

Config::Entries Config::all_entries() const {
  Entries all = entries_;
  for (const Instance& instance : instances_) {
    for (const Config scoped = of(instance); const auto& [key, entry] : scoped.entries_) {
      const auto outer = entries_.find(key);
      if (outer == entries_.end() || instance_of(entry.source.key) != nullptr ||
          outer->second.value.text != entry.value.text) {
        const bool is_of_kind = first_word(key) == instance.kind;
        all.emplace(instance.name() + (is_of_kind ? key.substr(instance.kind.size()) : '.' + key),
                    entry);
      }
    }
  }
  return all;
}

void Config::apply(Assignments assignments) {
  entries_.clear();
  notes_.clear();
  // Choosing a model brings in its parameters, and those may choose further models.
  const std::vector<const Declaration*> declarations = Registry::instance().declarations();
  for (std::size_t known = SIZE_MAX; known != entries_.size();) {
    known = entries_.size();
    for (const Declaration* declaration : declarations) {
      if (chosen(declaration->owner) && !entries_.contains(declaration->key)) {
        resolve(*declaration, assignments);
      }
    }
  }
  std::set<const Instance*> to_check;
  for (const Assignment& each : assignments) {
    if (each.inherited || entries_.contains(each.key)) {
      continue;
    }
    if (const Instance* owner = instance_of(each.key)) {
      to_check.insert(owner);
    } else {
      reject_or_drop(each);
    }
  }
  assignments_ = instances_.empty() ? Assignments{} : std::move(assignments);
  // A mistake in an instance's settings is found now, not when that instance is built.
  for (const Instance* instance : to_check) {
    const Config scoped = of(*instance);
    notes_.insert(notes_.end(), scoped.notes_.begin(), scoped.notes_.end());
  }
}

const Instance* Config::instance_of(std::string_view key) const {
  const auto found = std::ranges::find(instances_, first_word(key), &Instance::name);
  return found != instances_.end() && key.size() > found->name().size() ? &*found : nullptr;
}

std::string Config::plain_key(const Instance& instance, const Assignment& assignment) const {
  std::string rest = assignment.key.substr(instance.name().size() + 1);
  const Instance* inner = instance_of(rest);
  if (std::ranges::count(instance.tables, inner != nullptr ? inner->kind : first_word(rest)) > 0) {
    return rest;
  }
  if (std::string own = instance.kind + '.' + rest;
      find_declaration(own) != nullptr || find_declaration(rest) == nullptr) {
    return own;
  }
  fail(assignment.setting, fmt::format("{} has no {} of its own", instance.name(), rest));
}

const Config::Entry& Config::entry(std::string_view key) const {
  const auto found = entries_.find(key);
  if (found == entries_.end()) {
    throw std::logic_error(fmt::format("{} is not a parameter of the chosen models", key));
  }
  *found->second.was_read = true;
  return found->second;
}

const Value& Config::value_of(std::string_view key, Kind kind) const {
  const Entry& found = entry(key);
  if (found.declaration->kind != kind) {
    throw std::logic_error(
        fmt::format("{} is a {}, not a {}", key, name_of(found.declaration->kind), name_of(kind)));
  }
  return found.value;
}

void Config::refuse(std::string_view key, std::string_view cause) const {
  fail(entry(key).source, cause);
}

bool Config::chosen(Model model) const {
  if (model == every_model) {
    return true;
  }
  const auto choice = entries_.find(model_key(model.seam));
  return choice != entries_.end() &&
         Registry::instance().is_a({model.seam, choice->second.value.text}, model);
}

void Config::resolve(const Declaration& declaration, const Assignments& assignments) {
  Setting source{declaration.key, std::string{declaration.fallback}, "default", Layer::fallback};
  Value value = parse(declaration, source);
  for (const auto& [key, setting, inherited] : assignments) {
    if (key == declaration.key) {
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

void Config::reject_or_drop(const Assignment& assignment) {
  const Setting& setting = assignment.setting;
  const Declaration* declaration = find_declaration(assignment.key);
  if (declaration == nullptr) {
    fail(setting, fmt::format("unknown key; did you mean '{}'?", nearest_key(assignment.key)));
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
