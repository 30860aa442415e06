#include "platform/system/result.h"

#include "platform/audit/auditor.h"
#include "platform/inject/injector.h"
#include "platform/io/input_guard.h"
#include "platform/scenario/plugins.h"
#include "platform/system/result_fields.h"
#include "platform/system/simulation.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace laegis {
namespace {

const Choice expect{every_model,
                    "expect",
                    {"ok", "wrong-output", "integrity-failure", "audit-failure", "device-error",
                     "stalled", "driver-error"},
                    "The status with which the run should end. Any other exits with 1."};

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json config_json(const Setup& setup) {
  Json config{{"preset", setup.preset.name}, {"scheme", setup.scheme.name}};
  for (const auto& [key, entry] : setup.config.all_entries()) {
    switch (entry.declaration->kind) {
    case Kind::flag: config[key] = entry.value.number != 0; break;
    case Kind::count: config[key] = entry.value.number; break;
    default: config[key] = entry.value.text;
    }
  }
  return config;
}

Json end_json(const std::optional<MessageHistory::NonceAndGeneration>& end) {
  return end ? Json{{"nonce", to_hex(end->nonce)}, {"key_generation", end->generation}} : Json();
}

Json failure_json(const Context& context, const Outcome& outcome, const Auditor& auditor) {
  const Failure& failure = *outcome.failure;
  const Auditor::Evidence& evidence = auditor.evidence();
  Json events = Json::array();
  for (const auto& [time, text] : auditor.events_near(failure.address)) {
    events.push_back({{"time_ns", whole_ns(time)}, {"event", text}});
  }
  return {{"time_ns", whole_ns(evidence.time.value_or(outcome.ended))},
          {"component", failure.component},
          {"batch", context.stats.total_of_instances("driver.batches")},
          {"channel", or_null(failure.channel)},
          {"address", failure.address ? Json(fmt::format("{:#x}", *failure.address)) : Json()},
          {"sender", end_json(evidence.sender)},
          {"receiver", end_json(evidence.receiver)},
          {"events", events}};
}

void add_report(Json& json, const std::vector<Figure>& figures,
                const std::optional<ProgramReport>& program) {
  for (const Figure& figure : figures) {
    std::visit([&](const auto& value) { json["figures"][figure.name] = value; }, figure.value);
  }
  if (program) {
    json["program"] = {{"exit_status", or_null(program->exit_status)}, {"output", program->output}};
  }
}

} // namespace

void add_parameter_files(Json& result, const std::vector<Path>& files) {
  Json& inputs = result["inputs"];
  for (const Path& file : files) {
    const bool is_listed = std::any_of(inputs.begin(), inputs.end(),
                                       [&](const Json& each) { return each["path"] == file.text; });
    if (const auto sha256 = is_listed ? std::nullopt : hash_of_input(file.text)) {
      inputs.push_back({{"kind", "file"}, {"path", file.text}, {"sha256", *sha256}});
    }
  }
}

void add_injections(Json& result, const std::vector<Injection>& injections,
                    const Injector& injector) {
  for (std::size_t i = 0; i < injections.size(); ++i) {
    const Injector::Report report = injector.report(i);
    result["injections"].push_back({{"kind", name_of(injections[i].kind)},
                                    {"target", name_of(injections[i].target)},
                                    {"nth", injections[i].nth},
                                    {"fired", report.fired},
                                    {"blocked", report.blocked},
                                    {"outcome", report.outcome}});
    if (report.fired) {
      result["injections"].back()["time_ns"] = whole_ns(report.time);
    }
    if (!report.fired && result["message"].get_ref<const std::string&>().empty()) {
      result["message"] = fmt::format("injection {} {}", i + 1, report.outcome);
    }
  }
}

Json result_json(const Setup& setup, const Context& context, const Outcome& outcome,
                 const Auditor& auditor) {
  Json breakdown;
  for (const auto& [heading, ns] : context.region.breakdown_ns()) {
    breakdown[heading] = ns;
  }
  const Auditor::Tally& audit = auditor.tally();
  Json result{{"format", result_format},
              {"version", version()},
              {"config", config_json(setup)},
              {"inputs", inputs_json(context.inputs)},
              {"status", name_of(outcome.failure ? outcome.failure->status : Status::ok)},
              {"message", outcome.failure ? RunError{*outcome.failure}.what() : ""},
              {"time_ns", whole_ns(context.region.duration())},
              {"verified", or_null(outcome.verified)},
              {"output_sha256", or_null(outcome.output_sha256)},
              {"breakdown_ns", breakdown},
              {"counters", context.region.counters()},
              {"audit",
               {{"messages", audit.messages},
                {"nonce_reuses", audit.nonce_reuses},
                {"plaintext_leaks", audit.plaintext_leaks},
                {"rejected", audit.rejected}}}};
  if (outcome.tenants.empty()) {
    add_report(result, context.figures, context.program);
  }
  for (const TenantOutcome& tenant : outcome.tenants) {
    add_report(result["tenants"][tenant.name] = {{"time_ns", whole_ns(tenant.time)},
                                                 {"verified", or_null(tenant.verified)},
                                                 {"output_sha256", or_null(tenant.output_sha256)}},
               tenant.figures, tenant.program);
    // So that a study's tables and pages have it.
    result["figures"][tenant.name + ".time_ns"] = whole_ns(tenant.time);
    const Json own = result["tenants"][tenant.name].value("figures", Json::object());
    for (const auto& [name, value] : own.items()) {
      result["figures"][tenant.name + "." + name] = value;
    }
  }
  if (!context.warnings.all().empty()) {
    result["warnings"] = context.warnings.all();
  }
  if (outcome.failure) {
    result["failure"] = failure_json(context, outcome, auditor);
  }
  return result;
}

Json inputs_json(const std::vector<Path>& traces) {
  Json inputs = Json::array();
  for (const InputFile& plugin : loaded_plugins()) {
    inputs.push_back(
        {{"kind", "plugin"}, {"path", plugin.path.string()}, {"sha256", plugin.sha256}});
  }
  for (const Path& trace : traces) {
    inputs.push_back(
        {{"kind", "trace"}, {"path", trace.text}, {"sha256", or_null(hash_of_file(trace.text))}});
  }
  return inputs;
}

void guard_inputs_of(const Json& result) {
  for (const Json& input : result.at("inputs")) {
    guard_input(input.value("path", ""));
  }
}

bool ended_as_expected(const Json& result) {
  const Json injections = result.value("injections", Json::array());
  return result.at("status") == result.at("config").at(std::string{expect.key()}) &&
         std::all_of(injections.begin(), injections.end(),
                     [](const Json& each) { return each.at("fired") == true; });
}

std::vector<std::string> differences(const Json& earlier, const Json& again) {
  // Inputs were checked by their hashes when they were loaded, and may have moved.
  const auto compared = [](Json result) {
    result.erase("inputs");
    result.erase("version");
    result.erase("warnings");
    return result.flatten();
  };
  const Json before = compared(earlier);
  const Json after = compared(again);
  std::vector<std::string> found;
  bool timeline_differs = false;
  for (const auto& [path, value] : before.items()) {
    const Json now = after.value(path, Json());
    if (now == value) {
      continue;
    }
    if (path.starts_with("/timeline/")) {
      timeline_differs = true;
    } else {
      found.push_back(
          fmt::format("{} was {} and is {}", path.substr(1), to_line(value), to_line(now)));
    }
  }
  if (timeline_differs) {
    found.emplace_back("the timeline differs");
  }
  return found;
}

} // namespace laegis
