#pragma once

#include "platform/scenario/scenario.h"

namespace laegis {

/// A study as its file gives it.
struct StudyDefinition {
  struct Axis {
    std::string key;
    std::vector<LocatedSetting> values; // at least one
  };

  struct Case {
    std::string name{};
    std::string place{};
    std::vector<LocatedSetting> settings{};
    std::optional<double> reference_geomean{};
    std::optional<double> reference_max{};
    bool fitted = false; // the model was fitted to the reference
  };

  std::string name;
  std::string identity; // a hash of where it came from, or of its text if that was a pipe
  std::string description;
  std::optional<LocatedSetting> scenario;
  std::vector<LocatedSetting> settings;
  std::vector<Axis> axes;
  std::vector<Case> cases;
  std::vector<Setting> baseline; // the keys are "case" and those of axes
};

/// `source` is a TOML file or a shipped study's name.
StudyDefinition load_study(const std::string& source);
StudyDefinition load_shipped_study(std::string_view name);

} // namespace laegis
