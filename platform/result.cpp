#include "platform/result.h"

#include "platform/child_process.h"
#include "platform/monitors/batch_log.h"
#include "platform/monitors/progress.h"
#include "platform/monitors/trace_writer.h"
#include "platform/simulation.h"
#include "platform/system.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace laegis {
namespace {

const Choice expect{
    every_model,
    "expect",
    {"ok", "wrong-output", "integrity-failure", "audit-failure", "device-error", "stalled"},
    "The status with which the run should end. Any other exits with 1."};

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json config_json(const Setup& setup) {
  Json config{{"preset", setup.preset.name}, {"scheme", setup.scheme.name}};
  for (const auto& [key, entry] : setup.config.entries()) {
    switch (entry.declaration->kind) {
    case Kind::flag: config[key] = entry.value.number != 0; break;
    case Kind::count: config[key] = entry.value.number; break;
    default: config[key] = entry.value.text;
    }
  }
  return config;
}

Json result_json(const Setup& setup, const Context& context, const Outcome& outcome) {
  Json breakdown;
  for (const auto& [heading, ns] : context.region.breakdown_ns()) {
    breakdown[heading] = ns;
  }
  return {{"format", result_format},
          {"version", version()},
          {"config", config_json(setup)},
          {"inputs", Json::array()},
          {"status", name_of(outcome.failure ? outcome.failure->status : Status::ok)},
          {"message", outcome.failure ? RunError{*outcome.failure}.what() : ""},
          {"time_ns", whole_ns(context.region.duration())},
          {"verified", or_null(outcome.verified)},
          {"output_sha256", or_null(outcome.output_sha256)},
          {"breakdown_ns", breakdown},
          {"counters", context.region.counters()}};
}

} // namespace

Json run_here(const Setup& setup, const Recordings& recordings) {
  Context context{setup.config};
  System system{context};
  const TraceWriter trace{context.probes, recordings.trace};
  record_batches(context.probes, recordings.batches);
  Progress progress{context.stats, setup.scheme.name, recordings.progress};
  const Outcome outcome = simulate(context, system, [&](Time now) { progress.update(now); });
  return result_json(setup, context, outcome);
}

Json run_apart(const Setup& setup, bool progress) {
  return Json::parse(
      in_child_process([&] { return to_text(run_here(setup, {.progress = progress})); }));
}

bool ended_as_expected(const Json& result) {
  return result.at("status") == result.at("config").at(std::string{expect.key()});
}

std::vector<std::string> differences(const Json& earlier, const Json& again) {
  const Json before = earlier.flatten();
  const Json after = again.flatten();
  std::vector<std::string> found;
  for (const auto& [path, value] : before.items()) {
    if (const Json now = after.value(path, Json()); path != "/version" && now != value) {
      found.push_back(fmt::format("{} was {} and is {}", path.substr(1), value.dump(), now.dump()));
    }
  }
  return found;
}

std::string to_text(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

} // namespace laegis
