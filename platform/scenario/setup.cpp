#include "platform/scenario/setup.h"

#include "platform/scenario/instances.h"

namespace laegis {

Setup with_values(const Setup& setup, const std::map<std::string, std::string>& values) {
  std::vector<Setting> settings = setup.preset.settings; // a rehearsal chooses other models
  for (const auto& [key, entry] : setup.config.all_entries()) {
    const auto changed = values.find(key);
    settings.push_back(entry.source);
    settings.back().key = key;
    settings.back().text = changed != values.end() ? changed->second : entry.value.text;
  }
  return {setup.preset, setup.scheme, machine_config(settings), setup.injections};
}

std::string mark_of(const Setting& setting) {
  return setting.basis.substr(0, setting.basis.find(':'));
}

} // namespace laegis
