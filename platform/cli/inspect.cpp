#include "models/base/util/text.h"
#include "models/gpu/command/extension.h"
#include "platform/cli/commands.h"
#include "platform/cli/table.h"
#include "platform/scenario/scenario.h"
#include "platform/study/definition.h"
#include "platform/system/system.h"

#include <fmt/format.h>

#include <iostream>

namespace laegis::cli {
namespace {

std::string list_shipped(ShippedCategory category) {
  std::vector<Row> rows;
  for (const std::string& name : shipped_names(category)) {
    rows.push_back({name, category == ShippedCategory::studies
                              ? load_shipped_study(name).description
                              : load_shipped(category, name).description});
  }
  return table(rows, "ll");
}

std::string list_workloads() {
  std::vector<Row> rows;
  for (const Variant* variant : Registry::instance().variants_of("workload")) {
    rows.push_back({std::string{variant->model.name}, std::string{variant->help}});
  }
  return table(rows, "ll");
}

std::string list_models() {
  std::vector<Row> rows;
  for (const Declaration* seam : Registry::instance().declarations()) {
    for (const Variant* variant : Registry::instance().variants_of(seam->seam)) {
      if (seam->seam != "workload") {
        rows.push_back({seam->key, std::string{variant->model.name}, std::string{variant->help}});
      }
    }
  }
  return table(rows, "lll");
}

} // namespace

ExitStatus list(const Arguments& arguments) {
  const std::vector<std::pair<std::string, std::string>> lists{
      {"presets", list_shipped(ShippedCategory::presets)},
      {"schemes", list_shipped(ShippedCategory::schemes)},
      {"workloads", list_workloads()},
      {"models", list_models()},
      {"scenarios", list_shipped(ShippedCategory::scenarios)},
      {"studies", list_shipped(ShippedCategory::studies)}};
  std::vector<std::string> names;
  std::vector<std::string> sections;
  for (const auto& [name, text] : lists) {
    names.push_back(name);
    if (arguments.subject.empty() || normalised(arguments.subject) == name) {
      sections.push_back(fmt::format("{}:\n{}", name, text));
    }
  }
  if (sections.empty()) {
    throw InputError(unknown_choice("list", arguments.subject, names));
  }
  std::cout << join(sections, "\n");
  return as_expected;
}

ExitStatus describe(const Arguments& arguments) {
  const Setup setup = Scenario{arguments.subject, arguments.sets}.resolve();
  Context context{setup.config};
  const System system{context};
  for (const std::string& note : setup.config.notes()) {
    std::cerr << "note: " << note << '\n';
  }

  std::cout << fmt::format("preset = {}\n    {}\nscheme = {}\n    {}\n", setup.preset.name,
                           setup.preset.description, setup.scheme.name, setup.scheme.description);
  for (const auto& [key, entry] : setup.config.entries()) {
    const Setting& source = entry.source;
    std::cout << fmt::format("{} = {}\n    {}\n    {}; from {}{}\n", key, entry.value.text,
                             entry.declaration->help, name_of(entry.declaration->kind),
                             source.place, source.basis.empty() ? "" : "; " + source.basis);
  }
  std::vector<Row> added;
  for (const auto& [kind, name, number, help] : system.gpu_extension().features()) {
    added.push_back({std::string{kind}, std::string{name},
                     kind == "register" ? fmt::format("{:#x}", number) : std::to_string(number),
                     std::string{help}});
  }
  std::cout << (added.empty() ? "" : "\nadded to the GPU:\n" + table(added, "llrl"));
  std::vector<Row> rows;
  for (const auto& [initiator, target] : System::topology()) {
    rows.push_back({initiator, "->", target});
  }
  std::cout << "\ntopology:\n" << table(rows, "lll");
  return as_expected;
}

} // namespace laegis::cli
