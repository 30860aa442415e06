#include "platform/conformance/variation.h"

#include "platform/io/json.h"
#include "platform/scenario/instances.h"
#include "platform/scenario/plugins.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace laegis::conformance {
namespace {

/// TOML's basic strings are JSON's.
std::string toml_of(const Json& value) { return to_line(value); }

bool is_shipped(ShippedCategory category, const std::string& name) {
  return std::ranges::count(shipped_names(category), name) > 0;
}

} // namespace

Setup with_settings(const Setup& setup, const std::vector<std::string>& sets) {
  std::vector<Setting> settings;
  for (const auto& [key, entry] : setup.config.all_entries()) {
    if (entry.source.layer != Layer::fallback) {
      settings.push_back(entry.source);
      settings.back().key = key;
    }
  }
  for (const std::string& assignment : sets) {
    Setting setting = parse_assignment(assignment);
    setting.place = "conform";
    if (setting.key == "workload.model") {
      std::erase_if(settings, [](const Setting& each) { // so every tenant runs this one
        return without_instance(each.key).starts_with("workload.");
      });
    }
    settings.push_back(std::move(setting));
  }
  return {
      setup.preset, setup.scheme, machine_config(settings), {}, {{}, setup.provenance.warnings}};
}

std::string as_scenario(const Setup& setup) {
  std::string text;
  Json plugins;
  for (const InputFile& plugin : loaded_plugins()) {
    plugins.push_back(plugin.path.string());
  }
  if (!plugins.empty()) {
    text += fmt::format("plugins = {}\n", toml_of(plugins));
  }

  // What a user's own preset or scheme sets is spelled out, with all else that differs.
  Scenario bare;
  for (const auto& [category, key, name] :
       {std::tuple{ShippedCategory::presets, "preset", setup.preset.name},
        std::tuple{ShippedCategory::schemes, "scheme", setup.scheme.name}}) {
    if (is_shipped(category, name)) {
      bare.add({{key, name}});
      text += fmt::format("{} = {}\n", key, toml_of(name));
    }
  }
  const Config implied = bare.resolve().config;
  const bool same_preset = is_shipped(ShippedCategory::presets, setup.preset.name);
  for (const auto& [key, entry] : setup.config.all_entries()) {
    const std::string& value = entry.value.text;
    const bool is_implied = implied.entries().contains(key)
                                ? implied.entry(key).value.text == value
                                : same_preset && entry.source.layer <= Layer::preset;
    const Kind kind = entry.declaration->kind;
    if (!is_implied || key.starts_with("workload.")) {
      text += fmt::format("{} = {}\n", key,
                          kind == Kind::flag || kind == Kind::count ? value : toml_of(value));
    }
  }
  for (const Injection& injection : setup.injections) {
    text += fmt::format("[[inject]]\nkind = \"{}\"\ntarget = \"{}\"\nnth = {}\n",
                        name_of(injection.kind), name_of(injection.target), injection.nth);
  }
  return text;
}

} // namespace laegis::conformance
