#pragma once

#include "platform/scenario/loading.h"
#include "platform/scenario/setup.h"

#include <filesystem>
#include <memory>
#include <set>

namespace laegis {

/// A setting, and the folder that it is relative to if it is a path.
struct LocatedSetting : Setting {
  std::filesystem::path folder{};
};

/// What the user asked for: a file's settings, and then those of `--set`.
class Scenario {
public:
  /// `source` is a TOML file, a result, a shipped scenario's name, or empty for the defaults.
  /// As a path, it is relative to `folder`.
  explicit Scenario(const std::string& source = "", const std::vector<std::string>& sets = {},
                    const std::filesystem::path& folder = {});
  /// From the text of a result. `source` names it in error messages.
  static Scenario repeating(std::string result, const std::string& source);

  /// The last one added wins.
  void add(LocatedSetting setting);
  /// Takes back every setting so far whose key starts so.
  void forget(std::string_view prefix);
  /// Says that runs differ in this key. If it chooses a model, the keys of other variants are then
  /// dropped and not refused, whichever run this is.
  void vary(const std::string& key) { varied_.insert(key); }

  Setup resolve() const;
  std::vector<Setup> resolve_each(const std::vector<std::string>& schemes) const;
  /// Refuses if the user set a key in which the schemes differ, since that would blur them.
  void check_comparable(const std::vector<LocatedSetting>& schemes) const;

  /// The scheme that it names or the default, as `resolve_each` takes it, which may then choose.
  std::string take_scheme();
  const std::string& description() const { return description_; }
  /// The text of the result that this repeats, or empty.
  const std::string& earlier_result() const { return earlier_result_; }

private:
  using DocumentCache =
      std::map<std::tuple<ShippedCategory, std::filesystem::path, std::string>, Document>;

  void add_document(Document document, const std::filesystem::path& folder = {});
  Document load_preset_or_scheme(ShippedCategory category, const LocatedSetting& choice) const;
  const Document& preset_or_scheme(ShippedCategory category, const LocatedSetting& choice) const;
  Setup resolve(const LocatedSetting& scheme, bool with_own_settings) const;

  LocatedSetting preset_{{"preset", "isca26", "default"}};
  LocatedSetting scheme_{{"scheme", "laegis-ifn", "default"}};
  std::vector<Setting> settings_;
  std::set<std::string> varied_;
  std::vector<Injection> injections_;
  std::string description_;
  std::string earlier_result_;
  std::vector<InputFile> recorded_traces_;
  std::vector<std::string> recorded_warnings_;
  /// Copies share these, so a file that is edited during a sweep does not change its runs.
  std::shared_ptr<DocumentCache> documents_ = std::make_shared<DocumentCache>();
};

/// The KEY=VALUE of `--set`.
Setting parse_assignment(const std::string& assignment);

} // namespace laegis
