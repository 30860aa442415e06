#pragma once

#include "models/base/config/config.h"
#include "models/base/util/errors.h"

#include <memory>

namespace laegis {

/// Proof that a model has been added to its seam; kept at namespace scope.
struct Registered {};

/// Passes each call of a firmware interface on to the model that it holds. Derive from it, and
/// override what is to change.
template <class Interface>
class Wrapper;

/// What every Wrapper is made of.
template <class Interface>
class WrapperBase : public Interface {
public:
  /// The seam's arguments follow `base`, for a subclass that inherits this constructor.
  explicit WrapperBase(std::unique_ptr<Interface> base, const auto&... /*arguments*/)
      : base_(std::move(base)) {}

protected:
  Interface& base() const { return *base_; }

private:
  std::unique_ptr<Interface> base_;
};

/// A place where `KEY.model` chooses among implementations of `Interface`, built from `Args`.
template <class Interface, class... Args>
class Seam {
public:
  Seam(Model owner, std::string_view key, std::string_view fallback, std::string_view help)
      : key_(key) {
    Registry::instance().add({owner, model_key(key), Kind::choice, fallback, {}, help, {}, key});
  }

  Model model(std::string_view name) const { return {key_, name}; }

  /// A model that inherits the parameters and the seams of `base`, with their presets' values.
  Model model(std::string_view name, std::string_view base) const {
    Registry::instance().derive(model(name), base);
    return model(name);
  }

  template <std::derived_from<Interface> Implementation>
  Registered add(Model model, std::string_view help) const {
    return add(model, help, [](Model /*model*/, Args... args) -> std::unique_ptr<Interface> {
      return std::make_unique<Implementation>(args...);
    });
  }

  /// Adds a model that is its base with a change. In firmware, `Change` is a Wrapper, built from
  /// the base and the seam's arguments. In hardware, it is built from a reference to the base and
  /// the context, and intercepts calls at the base's ports.
  template <class Change>
  Registered wrap(Model model, std::string_view help) const {
    return add(model, help, [](Model self, Args... args) -> std::unique_ptr<Interface> {
      const std::optional<Model> base = Registry::instance().base_of(self);
      if (!base) {
        throw InputError("the model '" + std::string{self.name} +
                         "' wraps nothing: name its base, as in seam.model(NAME, BASE)");
      }
      std::unique_ptr<Interface> wrapped = build(*base, args...);
      if constexpr (std::derived_from<Change, Interface>) {
        return std::make_unique<Change>(std::move(wrapped), args...);
      } else {
        wrapped->template attach<Change>(*wrapped);
        return wrapped;
      }
    });
  }

  std::unique_ptr<Interface> make(const Config& config, Args... args) const {
    return build(model(config.entry(model_key(key_)).value.text), args...);
  }

private:
  using Factory = std::unique_ptr<Interface> (*)(Model, Args...);

  static Registered add(Model model, std::string_view help, Factory factory) {
    Registry::instance().add(Variant{model, help, factory});
    return {};
  }

  static std::unique_ptr<Interface> build(Model model, Args... args) {
    return std::any_cast<Factory>(Registry::instance().variant(model).factory)(model, args...);
  }

  std::string_view key_;
};

} // namespace laegis
