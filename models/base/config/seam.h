#pragma once

#include "models/base/config/config.h"

#include <memory>

namespace laegis {

/// Proof that a model has been added to its seam; kept at namespace scope.
struct Registered {};

/// A place where `KEY.model` chooses among implementations of `Interface`, built from `Args`.
template <class Interface, class... Args>
class Seam {
public:
  Seam(Model owner, std::string_view key, std::string_view fallback, std::string_view help)
      : key_(key) {
    Registry::instance().add({owner, model_key(key), Kind::choice, fallback, {}, help, {}, key});
  }

  Model model(std::string_view name) const { return {key_, name}; }

  template <std::derived_from<Interface> Implementation>
  Registered add(Model model, std::string_view help) const {
    const Factory factory = [](Args... args) -> std::unique_ptr<Interface> {
      return std::make_unique<Implementation>(args...);
    };
    Registry::instance().add(Variant{model, help, factory});
    return {};
  }

  std::unique_ptr<Interface> make(const Config& config, Args... args) const {
    const Model chosen = model(config.entry(model_key(key_)).value.text);
    return std::any_cast<Factory>(Registry::instance().variant(chosen).factory)(args...);
  }

private:
  using Factory = std::unique_ptr<Interface> (*)(Args...);

  std::string_view key_;
};

} // namespace laegis
