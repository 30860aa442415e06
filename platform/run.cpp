#include "platform/run.h"

#include "platform/child_process.h"
#include "platform/monitors/batch_log.h"
#include "platform/monitors/capture.h"
#include "platform/monitors/progress.h"
#include "platform/result_fields.h"

#include <nlohmann/json.hpp>

namespace laegis {

Run::Run(Setup setup, const Recordings& recordings)
    : setup_(std::move(setup)), recordings_(recordings), context_(setup_.config),
      injector_(setup_.injections.empty()
                    ? nullptr
                    : std::make_unique<Injector>("attacker", context_, setup_.injections)),
      system_(context_, injector_ ? std::optional{injector_->interposer()} : std::nullopt),
      trace_(context_.probes, recordings.trace), timeline_(context_.probes, context_.region),
      auditor_(context_) {
  if (recordings.capture != nullptr && !context_.real_data()) {
    context_.config.refuse("data", "must be real for --capture");
  }
  record_batches(context_.probes, recordings.batches);
  capture_messages(context_.probes, recordings.capture);
}

Outcome Run::simulate() {
  Progress progress{context_.stats, setup_.scheme.name, recordings_.progress};
  return laegis::simulate(context_, system_, [&](Time now) { progress.update(now); });
}

Json Run::result(const Outcome& outcome) {
  Json result = result_json(setup_, context_, outcome, auditor_);
  if (injector_) {
    add_injections(result, setup_.injections, *injector_);
  }
  result["timeline"] = timeline_.to_json();
  return result;
}

Json run_here(const Setup& setup, const Recordings& recordings) {
  Run run{setup, recordings};
  return run.result(run.simulate());
}

Json run_apart(const Setup& setup, bool progress) {
  return Json::parse(
      in_child_process([&] { return to_text(run_here(setup, {.progress = progress})); }));
}

} // namespace laegis
