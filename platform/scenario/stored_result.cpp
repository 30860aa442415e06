#include "platform/scenario/stored_result.h"

#include "models/base/config/former_value.h"
#include "models/base/util/errors.h"
#include "platform/scenario/loading.h"
#include "platform/scenario/plugins.h"
#include "platform/scenario/release.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace laegis {
namespace {

constexpr int deepest_result = 16;

/// A trace may have a file for each kernel, so `inputs` are taken out as they are read, and each
/// has the limit of items to itself.
Json parse_json(std::string_view text, const std::string& source, std::vector<Json>& inputs) {
  constexpr int key_limit = 10'000;
  int keys = 0;
  std::optional<int> keys_before_inputs;
  const auto within_limits = [&](int depth, Json::parse_event_t event, Json& parsed) {
    if (event == Json::parse_event_t::key && depth == 1) {
      keys_before_inputs = parsed == "inputs" ? std::optional{keys} : std::nullopt;
    }
    if (event == Json::parse_event_t::object_end && depth == 2 && keys_before_inputs &&
        !parsed.empty()) {
      inputs.push_back(parsed);
      keys = *keys_before_inputs;
      return false;
    }
    keys += event == Json::parse_event_t::value || event == Json::parse_event_t::key ? 1 : 0;
    if (depth > deepest_result || keys > key_limit) {
      throw InputError(fmt::format("{}: a result nests at most {} deep and has at most {} items",
                                   source, deepest_result, key_limit));
    }
    return true;
  };
  try {
    return Json::parse(text, within_limits);
  } catch (const Json::exception& error) {
    const std::string_view message = error.what(); // "[json.exception.kind.id] cause"
    throw InputError(fmt::format("{}: {}", source, message.substr(message.find(' ') + 1)));
  }
}

Setting setting_of(const std::string& key, const Json& value, const std::string& source) {
  if (value.is_structured() || value.is_null()) {
    throw InputError(fmt::format("{}: {}: expected one value", source, key));
  }
  return {key, value.is_string() ? value.get<std::string>() : to_line(value), source, Layer::file};
}

} // namespace

bool is_whole_result(const Json& result) {
  const auto has = [&](const char* key, bool (Json::*is_kind)() const noexcept) {
    return result.contains(key) && (result[key].*is_kind)();
  };
  return has("config", &Json::is_object) && has("inputs", &Json::is_array) &&
         has("status", &Json::is_string) && has("message", &Json::is_string) &&
         has("time_ns", &Json::is_number) && has("breakdown_ns", &Json::is_object) &&
         has("counters", &Json::is_object);
}

Json read_results(const std::filesystem::path& path) {
  const auto refuse = [&](std::string_view cause) {
    return InputError(fmt::format("{}: {}", path.string(), cause));
  };
  const auto within_depth = [&](int depth, Json::parse_event_t /*event*/, Json& /*parsed*/) {
    if (depth > deepest_result) {
      throw refuse(fmt::format("a result nests at most {} deep", deepest_result));
    }
    return true;
  };
  Json file = Json::parse(read_guarded(path, result_size_limit), within_depth, false);
  const Json runs =
      file.contains("runs") ? file["runs"] : Json{{"", file.is_object() ? file : Json()}};
  if (!runs.is_object() || runs.empty() ||
      !std::all_of(runs.begin(), runs.end(), is_whole_result)) {
    throw refuse("this is neither a result nor a comparison, as --json writes them");
  }
  for (const Json& run : runs) {
    if (!run.contains("format") || run["format"] != result_format) {
      throw refuse(fmt::format("this program reads only results of format {}", result_format));
    }
  }
  return file;
}

Document parse_result(std::string_view text, const std::string& source) {
  std::vector<Json> inputs;
  const Json result = parse_json(text, source, inputs);
  if (result.contains("runs")) {
    throw InputError(source + ": this is a comparison; to repeat one of its runs, save that member "
                              "of \"runs\" as a file of its own");
  }
  if (!result.contains("format") || !result.contains("config") || !result["config"].is_object()) {
    throw InputError(source + R"(: this is not a result: it needs "format" and "config")");
  }
  if (result["format"] != result_format) {
    throw InputError(fmt::format("{}: the result has format {}, and this program reads {}", source,
                                 to_line(result["format"]), result_format));
  }
  Document document;
  const Json malformed = result.value("inputs", Json::array());
  inputs.insert(inputs.end(), malformed.begin(), malformed.end());
  for (const Json& input : inputs) {
    if (!input.contains("path") || !input.contains("sha256")) {
      throw InputError(source + R"(: each of "inputs" needs a "path" and a "sha256")");
    }
    InputFile file{setting_of("path", input["path"], source).text,
                   setting_of("sha256", input["sha256"], source).text};
    if (input.contains("kind") && (input["kind"] == "trace" || input["kind"] == "file")) {
      document.traces.push_back(std::move(file));
    } else {
      reload_plugin(file, source, other_release(result));
    }
  }
  for (const Json& warning : result.value("warnings", Json::array())) {
    if (warning.is_string() && is_uncalibrated_warning(warning)) {
      document.warnings.push_back(warning);
    }
  }
  for (const auto& [key, value] : result["config"].items()) {
    document.settings.push_back(setting_of(key, value, source));
  }
  std::ranges::move(former_values_for(document.settings), std::back_inserter(document.settings));
  for (const Json& injection : result.value("injections", Json::array())) {
    std::vector<Setting> fields;
    for (const char* key : {"kind", "target", "nth"}) {
      if (injection.contains(key)) {
        fields.push_back(setting_of(key, injection[key], source));
      }
    }
    document.injections.push_back(parse_injection(fields, source));
  }
  return document;
}

} // namespace laegis
