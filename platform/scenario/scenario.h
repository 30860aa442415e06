#pragma once

#include "platform/scenario/catalogue.h"
#include "platform/scenario/document.h"

#include <filesystem>

namespace laegis {

/// Everything that decides a run.
struct Setup {
  Document preset;
  Document scheme;
  Config config;
  std::vector<Injection> injections;
};

/// What the user asked for: a file's settings, and then those of `--set`.
class Scenario {
public:
  /// `source` is a TOML file, a result, a shipped scenario's name, or empty for the defaults.
  explicit Scenario(const std::string& source = "", const std::vector<std::string>& sets = {});

  Setup resolve() const;
  /// Refuses if the user set a key in which the schemes differ, since that would blur them.
  std::vector<Setup> resolve_each(const std::vector<std::string>& schemes) const;

  /// The text of the result that this repeats, or empty.
  const std::string& earlier_result() const { return earlier_result_; }

private:
  Document load(const std::string& source);
  void add(Document document);
  void add(Setting setting);
  Document load_bundle(Shelf shelf, const Setting& choice) const;
  Setup resolve(const Setting& scheme, bool with_own_settings) const;

  std::filesystem::path folder_;
  Setting preset_{"preset", "isca26", "default"};
  Setting scheme_{"scheme", "laegis-ifn", "default"};
  std::vector<Setting> settings_;
  std::vector<Injection> injections_;
  std::string earlier_result_;
};

/// A shipped file by name. Throws an InputError that lists the names.
Document load_shipped(Shelf shelf, std::string_view name);

} // namespace laegis
