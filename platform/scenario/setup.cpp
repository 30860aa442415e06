#include "platform/scenario/setup.h"

namespace laegis {

Setup with_values(const Setup& setup, const std::map<std::string, std::string>& values) {
  std::vector<Setting> settings = setup.preset.settings; // a rehearsal chooses other models
  for (const auto& [key, entry] : setup.config.entries()) {
    const auto changed = values.find(key);
    settings.push_back(entry.source);
    settings.back().text = changed != values.end() ? changed->second : entry.value.text;
  }
  return {setup.preset, setup.scheme, Config{settings}, setup.injections};
}

std::string mark_of(const Setting& setting) {
  return setting.basis.substr(0, setting.basis.find(':'));
}

} // namespace laegis
