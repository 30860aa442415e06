#include "models/base/util/text.h"
#include "models/gpu/command/extension.h"
#include "platform/cli/commands.h"
#include "platform/cli/common/outputs.h"
#include "platform/cli/common/table.h"
#include "platform/cli/describe_key.h"
#include "platform/scenario/instances.h"
#include "platform/scenario/scenario.h"
#include "platform/system/system.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <iostream>

namespace laegis::cli {
namespace {

/// A key has dots as a file's name has, so a scenario is known by what is there.
bool names_a_scenario(const std::string& subject) {
  std::error_code ignored;
  return subject.empty() || subject == "-" || subject.find('/') != std::string::npos ||
         has_extension(subject, ".toml") || has_extension(subject, ".json") ||
         std::filesystem::is_regular_file(subject, ignored) ||
         std::ranges::count(shipped_names(ShippedCategory::scenarios), normalised(subject)) > 0;
}

void describe_key(const Arguments& arguments) {
  std::string key = normalised(arguments.subject);
  Json declarations = Json::array();
  for (const std::string& plain : plain_names_of(key)) { // it may be as "gpu1.sm.count"
    if (declarations.empty() && !(declarations = declarations_of(plain)).empty()) {
      key = plain;
    }
  }
  if (declarations.empty()) {
    std::vector<std::string> names = shipped_names(ShippedCategory::scenarios);
    if (key.find('.') == std::string::npos && key != "scheme" && key != "preset" &&
        nearest(key, {nearest(key, names), nearest_key(key)}) != nearest_key(key)) {
      throw InputError(unknown_choice("scenario", arguments.subject, names));
    }
    throw InputError(key == "scheme" || key == "preset"
                         ? fmt::format("{0} chooses a file of values; see laegis list {0}s", key)
                         : fmt::format("'{}' is no scenario and no key; did you mean '{}'?",
                                       arguments.subject, nearest_key(key)));
  }
  if (!arguments.sets.empty()) {
    throw InputError("--set: it goes with a scenario, and not with a key");
  }
  Outputs{arguments, {"json"}}.show({{"parameters", declarations}},
                                    declarations_text(declarations));
}

Json scenario_json(const Setup& setup, const System& system) {
  Json json{{"preset", {{"name", setup.preset.name}, {"description", setup.preset.description}}},
            {"scheme", {{"name", setup.scheme.name}, {"description", setup.scheme.description}}}};
  for (const auto& [key, entry] : setup.config.all_entries()) {
    json["parameters"].push_back({{"key", key},
                                  {"value", entry.value.text},
                                  {"help", entry.declaration->help},
                                  {"kind", name_of(entry.declaration->kind)},
                                  {"from", entry.source.place},
                                  {"basis", entry.source.basis}});
  }
  json["extension"] = Json::array();
  for (const auto& [kind, name, number, help] : system.gpu_extension().features()) {
    json["extension"].push_back(
        {{"kind", kind}, {"name", name}, {"number", number}, {"help", help}});
  }
  for (const auto& [initiator, target] : System::topology()) {
    json["topology"].push_back({{"initiator", initiator}, {"target", target}});
  }
  return json;
}

std::string scenario_text(const Json& json) {
  std::string text;
  for (const char* part : {"preset", "scheme"}) {
    text += fmt::format("{} = {}\n    {}\n", part, json[part].value("name", ""),
                        json[part].value("description", ""));
  }
  for (const Json& each : json["parameters"]) {
    const auto field = [&](const char* name) { return each.value(name, ""); };
    text += fmt::format("{} = {}\n    {}\n    {}; from {}{}\n", field("key"), field("value"),
                        field("help"), field("kind"), field("from"),
                        field("basis").empty() ? "" : "; " + field("basis"));
  }
  std::vector<Row> added;
  for (const Json& each : json["extension"]) {
    const std::uint64_t number = each["number"];
    added.push_back(
        {each["kind"], each["name"],
         each["kind"] == "register" ? fmt::format("{:#x}", number) : std::to_string(number),
         each["help"]});
  }
  std::vector<Row> bindings;
  for (const Json& each : json["topology"]) {
    bindings.push_back({each["initiator"], "->", each["target"]});
  }
  return text + (added.empty() ? "" : "\nadded to the GPU:\n" + table(added, "llrl")) +
         "\ntopology:\n" + table(bindings, "lll");
}

} // namespace

ExitStatus describe(const Arguments& arguments) {
  if (!names_a_scenario(arguments.subject)) {
    describe_key(arguments);
    return as_expected;
  }
  const Setup setup = Scenario{arguments.subject, arguments.sets}.resolve();
  Outputs outputs{arguments, {"json"}};
  Context context{setup.config};
  const System system{context};
  for (const std::string& note : setup.config.notes()) {
    std::cerr << "note: " << note << '\n';
  }
  for (const std::string& warning : setup.provenance.warnings) {
    std::cerr << "warning: " << warning << '\n';
  }
  const Json json = scenario_json(setup, system);
  outputs.show(json, scenario_text(json));
  return as_expected;
}

} // namespace laegis::cli
