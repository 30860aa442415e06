#pragma once

#include "models/base/config/value.h"

#include <any>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace laegis {

/// Rises when a plug-in must be built again. It is in the name of a section of every file that
/// includes this header, so that a library can be refused before any of its code runs.
#define LAEGIS_INTERFACE_SECTION "laegis_interface_2"
[[gnu::used, gnu::retain,
  gnu::section(LAEGIS_INTERFACE_SECTION)]] static const char interface_mark = 0;

/// One variant of a seam, such as {"driver.prefetcher", "tree"}.
struct Model {
  std::string_view seam;
  std::string_view name;

  friend bool operator==(const Model&, const Model&) = default;
};

/// Owns the parameters that apply whichever models are chosen.
inline constexpr Model every_model{};

/// Inclusive limits, spelled as a user would spell the value.
struct Range {
  std::string_view min;
  std::string_view max;
};

struct Declaration {
  Model owner;
  std::string key;
  Kind kind;
  std::string_view fallback;
  Range range;
  std::string_view help;
  std::vector<std::string> choices{};
  std::string_view seam{}; // set on a seam's `model` key, whose choices are its variants
};

struct Variant {
  Model model;
  std::string_view help;
  std::any factory;
};

/// Every parameter and model of the program. They add themselves as it starts.
class Registry {
public:
  static Registry& instance();

  /// These run in static initialisers and cannot throw, so a mistake waits for `check`.
  void add(Declaration declaration);
  void add(Variant variant);
  /// `model` is to have the parameters and the seams of `base`, another model of its seam.
  void derive(Model model, std::string_view base);
  /// Throws an InputError for a name that is taken twice, or that no user could type.
  void check() const;

  /// Sorted by key and owner, so that nothing depends on the order of linking.
  std::vector<const Declaration*> declarations() const;
  std::vector<const Variant*> variants_of(std::string_view seam) const;
  const Variant& variant(Model model) const;
  std::optional<Model> base_of(Model model) const;
  /// Whether `model` is `ancestor` or derives from it, in any number of steps.
  bool is_a(Model model, Model ancestor) const;
  std::vector<std::string> choices_of(const Declaration& declaration) const;

  /// Parses `text` and checks it against the declaration's range or choices.
  Value parse(const Declaration& declaration, std::string_view text) const;

private:
  void check_derivation(Model model, Model base) const;

  std::deque<Declaration> declarations_;
  std::deque<Variant> variants_;
  std::vector<std::pair<Model, Model>> bases_;
  std::vector<std::string> errors_;
};

std::string model_key(std::string_view seam);

} // namespace laegis
