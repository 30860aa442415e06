#include "platform/study/manifest.h"

#include "platform/study/identity.h"

#include <fmt/format.h>

namespace laegis {
namespace {

constexpr int manifest_format = 1;

template <class T>
void put(Json& object, const char* key, const std::optional<T>& value) {
  if (value) {
    object[key] = *value;
  }
}

template <class T>
std::optional<T> get(const Json& object, const char* key) {
  return object.contains(key) ? std::optional{object[key].get<T>()} : std::nullopt;
}

Plan plan_of(const Json& manifest) {
  Plan plan;
  Findings& outline = plan.outline;
  manifest.at("title").get_to(outline.title);
  manifest.at("description").get_to(outline.description);
  manifest.at("baseline").get_to(outline.baseline);
  manifest.at("axes").get_to(outline.axes);
  for (const Json& each : manifest.at("cases")) {
    Findings::Case& row = outline.cases.emplace_back();
    each.at("name").get_to(row.name);
    row.reference_geomean = get<double>(each, "reference_geomean");
    row.reference_max = get<double>(each, "reference_max");
    row.fitted = each.value("fitted", false);
  }
  plan.identity = manifest.value("study", "");
  outline.schemes = manifest.value("schemes", outline.schemes);
  const Json& runs = manifest.at("runs");
  for (const Json& each : runs) {
    Findings::Run& run = outline.runs.emplace_back();
    each.at("case").get_to(run.case_name);
    each.at("values").get_to(run.axis_values);
    run.case_index = get<std::size_t>(each, "row");
    Plan::Link link{each.at("file"), get<std::size_t>(each, "baseline")};
    if (!label_in(link.file) || run.axis_values.size() != outline.axes.size() ||
        link.baseline >= runs.size() || run.case_index >= outline.cases.size()) {
      throw InputError(fmt::format("run {} does not fit the rest", outline.runs.size()));
    }
    plan.links.push_back(std::move(link));
  }
  return plan;
}

} // namespace

std::string manifest_of(const Plan& plan) {
  const Findings& outline = plan.outline;
  Json cases = Json::array();
  for (const Findings::Case& row : outline.cases) {
    Json& each = cases.emplace_back(Json{{"name", row.name}});
    put(each, "reference_geomean", row.reference_geomean);
    put(each, "reference_max", row.reference_max);
    put(each, "fitted", row.fitted ? std::optional{true} : std::nullopt);
  }
  Json runs = Json::array();
  for (std::size_t i = 0; i < plan.links.size(); ++i) {
    Json& each = runs.emplace_back(Json{{"file", plan.links[i].file},
                                        {"case", outline.runs[i].case_name},
                                        {"values", outline.runs[i].axis_values}});
    put(each, "baseline", plan.links[i].baseline);
    put(each, "row", outline.runs[i].case_index);
  }
  return to_text(Json{{"manifest_format", manifest_format},
                      {"study", plan.identity},
                      {"title", outline.title},
                      {"description", outline.description},
                      {"baseline", outline.baseline},
                      {"axes", outline.axes},
                      {"schemes", outline.schemes},
                      {"cases", std::move(cases)},
                      {"runs", std::move(runs)}});
}

Plan parse_manifest(std::string_view text, const std::string& source) {
  try {
    const Json manifest = json_from(text);
    if (manifest.at("manifest_format").get<int>() != manifest_format) {
      throw LaterManifest(fmt::format("{}: the manifest has format {}, and this program reads {}",
                                      source, to_line(manifest["manifest_format"]),
                                      manifest_format));
    }
    return plan_of(manifest);
  } catch (const LaterManifest&) {
    throw;
  } catch (const std::exception& error) {
    throw InputError(fmt::format("{}: this is not a sweep's manifest: {}", source, error.what()));
  }
}

} // namespace laegis
