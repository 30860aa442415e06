#include "models/base/config/former_value.h"

namespace laegis {
namespace {

std::vector<std::pair<Model, Setting>>& former_values() {
  static std::vector<std::pair<Model, Setting>> all;
  return all;
}

} // namespace

FormerValue::FormerValue(Model owner, std::string_view key, std::string_view text) {
  former_values().emplace_back(
      owner, Setting{std::string{key}, std::string{text}, "its former value", Layer::file});
}

std::vector<Setting> former_values_for(const std::vector<Setting>& settings) {
  std::map<std::string, std::string> values;
  for (const Setting& setting : settings) {
    values.emplace(setting.key, setting.text);
  }
  const auto is_chosen = [&](Model model) {
    const auto choice = values.find(model_key(model.seam));
    return model == every_model || (choice != values.end() &&
                                    Registry::instance().is_a({model.seam, choice->second}, model));
  };
  // A former value may choose a model, whose keys are then lacking too.
  std::vector<Setting> added;
  for (std::size_t known = SIZE_MAX; known != added.size();) {
    known = added.size();
    for (const auto& [owner, setting] : former_values()) {
      if (is_chosen(owner) && values.emplace(setting.key, setting.text).second) {
        added.push_back(setting);
      }
    }
  }
  return added;
}

} // namespace laegis
