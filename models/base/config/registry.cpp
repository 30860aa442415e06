#include "models/base/config/registry.h"

#include "models/base/util/errors.h"
#include "models/base/util/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

namespace laegis {
namespace {

/// Two variants of one seam may each declare a key, since only one of them is ever chosen.
bool exclusive(Model one, Model other) { return one.seam == other.seam && one.name != other.name; }

void check_range(const Declaration& declaration, const Value& value) {
  constexpr Range share_range{"0.01%", "1000%"};
  const Range range = value.is_share ? share_range : declaration.range;
  if (value.number < parse_value(declaration.kind, range.min).number ||
      value.number > parse_value(declaration.kind, range.max).number) {
    throw InputError(
        fmt::format("{} is outside the range {} to {}", value.text, range.min, range.max));
  }
}

} // namespace

Registry& Registry::instance() {
  static Registry registry;
  return registry;
}

void Registry::add(Declaration declaration) {
  const auto duplicate = std::ranges::find_if(declarations_, [&](const Declaration& other) {
    return other.key == declaration.key && !exclusive(other.owner, declaration.owner);
  });
  if (declaration.key != normalised(declaration.key)) {
    errors_.push_back(fmt::format("the key '{}' is not in lower case", declaration.key));
  } else if (duplicate == declarations_.end()) {
    declarations_.push_back(std::move(declaration));
  } else if (duplicate->owner != declaration.owner || duplicate->help != declaration.help) {
    // A library with hidden symbols repeats the declarations in our headers, which is no mistake.
    errors_.push_back(fmt::format("the key {} is taken twice", declaration.key));
  }
}

void Registry::add(Variant variant) {
  const auto [seam, name] = variant.model;
  if (name.empty() || name != normalised(name)) {
    errors_.push_back(fmt::format("the {} model '{}' needs a name in lower case", seam, name));
  } else if (std::ranges::find(variants_, variant.model, &Variant::model) != variants_.end()) {
    errors_.push_back(fmt::format("the name '{}' is taken twice in {}", name, model_key(seam)));
  } else {
    variants_.push_back(std::move(variant));
  }
}

void Registry::check() const {
  if (!errors_.empty()) {
    throw InputError(join(errors_, "; "));
  }
  for (const auto& [model, base] : bases_) {
    check_derivation(model, base);
  }
}

void Registry::check_derivation(Model model, Model base) const {
  if (std::ranges::find(variants_, base, &Variant::model) == variants_.end()) {
    std::vector<std::string> names{};
    for (const Variant* variant : variants_of(base.seam)) {
      names.emplace_back(variant->model.name);
    }
    throw InputError(fmt::format("the {} model '{}' derives from an {}", model.seam, model.name,
                                 unknown_choice("model", base.name, names)));
  }
  for (const Declaration& own : declarations_) {
    if (own.owner == model && std::ranges::any_of(declarations_, [&](const Declaration& other) {
          return other.key == own.key && is_a(base, other.owner);
        })) {
      throw InputError(fmt::format("the key {} is taken twice: '{}' has it already from '{}'",
                                   own.key, model.name, base.name));
    }
  }
}

void Registry::derive(Model model, std::string_view base) {
  if (const Model parent{model.seam, base}; is_a(parent, model)) {
    errors_.push_back(fmt::format("the {} model '{}' derives from itself", model.seam, model.name));
  } else {
    bases_.emplace_back(model, parent);
  }
}

std::optional<Model> Registry::base_of(Model model) const {
  const auto found = std::ranges::find(bases_, model, &std::pair<Model, Model>::first);
  return found != bases_.end() ? std::optional{found->second} : std::nullopt;
}

bool Registry::is_a(Model model, Model ancestor) const {
  std::optional<Model> step = model;
  while (step && *step != ancestor) {
    step = base_of(*step);
  }
  return step.has_value();
}

std::vector<const Declaration*> Registry::declarations() const {
  std::vector<const Declaration*> sorted;
  sorted.reserve(declarations_.size());
  for (const Declaration& declaration : declarations_) {
    sorted.push_back(&declaration);
  }
  std::ranges::sort(sorted, {},
                    [](const Declaration* each) { return std::tie(each->key, each->owner.name); });
  return sorted;
}

std::vector<const Variant*> Registry::variants_of(std::string_view seam) const {
  std::vector<const Variant*> found;
  for (const Variant& variant : variants_) {
    if (variant.model.seam == seam) {
      found.push_back(&variant);
    }
  }
  std::ranges::sort(found, {}, [](const Variant* each) { return each->model.name; });
  return found;
}

const Variant& Registry::variant(Model model) const {
  const auto found = std::ranges::find(variants_, model, &Variant::model);
  if (found == variants_.end()) {
    throw InputError(fmt::format("{} has no model '{}'", model.seam, model.name));
  }
  return *found;
}

std::vector<std::string> Registry::choices_of(const Declaration& declaration) const {
  std::vector<std::string> choices = declaration.choices;
  for (const Variant* variant : variants_of(declaration.seam)) {
    choices.emplace_back(variant->model.name);
  }
  return choices;
}

Value Registry::parse(const Declaration& declaration, std::string_view text) const {
  Value value = parse_value(declaration.kind, text);
  if (declaration.kind == Kind::choice) {
    const std::vector<std::string> choices = choices_of(declaration);
    if (std::ranges::find(choices, value.text) == choices.end()) {
      throw InputError(unknown_choice(declaration.seam.empty() ? "value" : "model", text, choices));
    }
  } else if (declaration.kind != Kind::flag && declaration.kind != Kind::path &&
             declaration.kind != Kind::text) {
    check_range(declaration, value);
  }
  return value;
}

std::string model_key(std::string_view seam) { return std::string{seam} + ".model"; }

} // namespace laegis
