#include "platform/cli/listing.h"

#include "models/base/util/errors.h"
#include "models/base/util/text.h"
#include "platform/cli/commands.h"
#include "platform/cli/common/outputs.h"
#include "platform/cli/common/table.h"
#include "platform/study/definition.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace laegis::cli {
namespace {

Json list_shipped(ShippedCategory category) {
  Json items = Json::array();
  for (const std::string& name : shipped_names(category)) {
    items.push_back({{"name", name},
                     {"description", category == ShippedCategory::studies
                                         ? load_shipped_study(name).description
                                         : load_shipped(category, name).description}});
  }
  return items;
}

Json list_variants(bool workloads) {
  Json items = Json::array();
  for (const Declaration* seam : Registry::instance().declarations()) {
    if ((seam->seam == "workload") != workloads) {
      continue;
    }
    for (const Variant* variant : Registry::instance().variants_of(seam->seam)) {
      Json& item = items.emplace_back(workloads ? Json::object() : Json{{"key", seam->key}});
      item["name"] = variant->model.name;
      item["description"] = variant->help;
    }
  }
  return items;
}

} // namespace

const std::vector<std::string>& list_names() {
  static const std::vector<std::string> names{"presets", "schemes",   "workloads",
                                              "models",  "scenarios", "studies"};
  return names;
}

Json listing_of(const std::string& name) {
  using enum ShippedCategory;
  static const std::map<std::string, ShippedCategory> shipped{
      {"presets", presets}, {"schemes", schemes}, {"scenarios", scenarios}, {"studies", studies}};
  return shipped.contains(name) ? list_shipped(shipped.at(name))
                                : list_variants(name == "workloads");
}

ExitStatus list(const Arguments& arguments) {
  Json lists;
  std::vector<std::string> sections;
  for (const std::string& name : list_names()) {
    if (arguments.subject.empty() || normalised(arguments.subject) == name) {
      std::vector<Row> rows;
      for (const Json& item : lists[name] = listing_of(name)) {
        rows.emplace_back(item.begin(), item.end());
      }
      sections.push_back(fmt::format("{}:\n{}", name, table(rows, "lll")));
    }
  }
  if (sections.empty()) {
    throw InputError(unknown_choice("list", arguments.subject, list_names()));
  }
  Outputs{arguments, {"json"}}.show(lists, join(sections, "\n"));
  return as_expected;
}

} // namespace laegis::cli
