#pragma once

#include "models/base/config/parameter.h"
#include "models/base/util/instance.h"

#include <map>
#include <memory>
#include <optional>

namespace laegis {

/// Later layers win.
enum class Layer : std::uint8_t { fallback, preset, scheme, file, command_line };

/// One `key = value` as the user gave it.
struct Setting {
  std::string key;
  std::string text;
  std::string place{}; // "file:line" or "--set"
  Layer layer = Layer::command_line;
  bool quoted = false; // a TOML string
  std::string basis{}; // "MARK: ...", where MARK is published, derived, fitted or assumed
};

/// The declared key that the user most likely meant.
std::string nearest_key(const std::string& typed);

/// The value of every parameter of the chosen models.
class Config {
public:
  struct Entry {
    const Declaration* declaration;
    Value value;
    Setting source;
    std::shared_ptr<bool> was_read = std::make_shared<bool>(); // through any copy of the Config
  };
  using Entries = std::map<std::string, Entry, std::less<>>;

  /// Applies `settings` in order over the defaults. Throws an InputError for any that is wrong.
  explicit Config(const std::vector<Setting>& settings = {});
  /// The same, but a key may begin with the name of one of `instances`, as "gpu1.sm.count" does.
  static Config with_instances(const std::vector<Setting>& settings,
                               std::vector<Instance> instances);

  /// The instance's parameters, by their plain keys: what is set for it, or else what is set here.
  Config of(const Instance& instance) const;

  /// The same but for these values, of which those that the chosen models lack are passed over.
  Config with(const std::map<std::string, std::string>& values) const;

  template <class Parameter>
  auto operator[](const Parameter& parameter) const {
    return Parameter::convert(entry(parameter.key()).value);
  }

  /// For a parameter that another file declares, such as one that a model inherits.
  template <class T>
  T get(std::string_view key) const {
    return Param<T>::convert(value_of(key, kind_of<T>()));
  }

  const Entry& entry(std::string_view key) const;
  const Entries& entries() const { return entries_; }
  /// Those, and under keys such as "gpu1.sm.count" whatever an instance has otherwise.
  Entries all_entries() const;

  /// What the user should know: settings that a change of model dropped.
  const std::vector<std::string>& notes() const { return notes_; }

  /// Refuses a value that is in range but impossible beside the others, naming where it was set.
  [[noreturn]] void refuse(std::string_view key, std::string_view cause) const;

private:
  /// A setting, and the key that it has here.
  struct Assignment {
    std::string key;
    Setting setting;
    bool inherited = false; // and so checked already
  };
  using Assignments = std::vector<Assignment>;

  void apply(const std::vector<Setting>& settings);
  void apply(Assignments assignments);
  const Value& value_of(std::string_view key, Kind kind) const;
  bool chosen(Model model) const;
  void resolve(const Declaration& declaration, const Assignments& assignments);
  void reject_or_drop(const Assignment& assignment);
  std::string plain_key(const Instance& instance, const Assignment& assignment) const;
  const Instance* instance_of(std::string_view key) const;
  const Entry& choice_that_excludes(Model owner) const;

  std::vector<Instance> instances_;
  Assignments assignments_; // kept only if there are instances
  Entries entries_;
  std::vector<std::string> notes_;
};

} // namespace laegis
