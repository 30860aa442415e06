#pragma once

#include "platform/scenario/document.h"

namespace laegis {

/// Everything that decides a run.
struct Setup {
  /// What the result should say of how the values were set. None of it changes the run.
  struct Provenance {
    std::vector<std::string> own_keys; // that the scenario, the study or `--set` gave
    std::vector<std::string> warnings;
  };

  Document preset;
  Document scheme;
  Config config;
  std::vector<Injection> injections;
  Provenance provenance{};
};

/// The same but for some values, each of which stands where the key was set before.
Setup with_values(const Setup& setup, const std::map<std::string, std::string>& values);

/// "published", "derived", "fitted", "assumed", or empty.
std::string mark_of(const Setting& setting);

} // namespace laegis
