#include "platform/system/run.h"

#include "platform/io/child_process.h"
#include "platform/record/batch_log.h"
#include "platform/record/capture.h"
#include "platform/record/dump/state_dump.h"
#include "platform/record/log/debugger.h"
#include "platform/record/log/event_log.h"
#include "platform/record/progress.h"
#include "platform/record/waveform/waveform.h"
#include "platform/system/result_fields.h"
#include "platform/system/unused_keys.h"

#include <nlohmann/json.hpp>

#include <iostream>

namespace laegis {
namespace {

template <class View, class Wanted, class... Arguments>
std::unique_ptr<View> make_if(Wanted* wanted, Arguments&&... arguments) {
  return wanted != nullptr ? std::make_unique<View>(*wanted, arguments...) : nullptr;
}

StateDump::Ports ports_to_dump(System& system) {
  return {system.registers(),  system.memory_controller(), system.gpu_memory(),
          system.hbm().size(), system.iv_store(),          system.hal()};
}

std::vector<Context*> gpus_of(const System& system) {
  std::vector<Context*> scopes;
  for (const System::Tenant& tenant : system.tenants()) {
    for (const System::TenantGpu& gpu : tenant.gpus) {
      scopes.push_back(&gpu.context);
    }
  }
  return scopes;
}

} // namespace

Run::Run(Setup setup, const Recordings& recordings)
    : setup_(std::move(setup)), recordings_(recordings), context_(setup_.config),
      workloads_(setup_),
      injector_(setup_.injections.empty()
                    ? nullptr
                    : std::make_unique<Injector>("attacker", context_, setup_.injections)),
      system_(context_, injector_ ? std::optional{injector_->interposer()} : std::nullopt),
      trace_(context_.probes, recordings.trace), timeline_(context_.probes, context_.region),
      log_(make_if<EventLog>(recordings.log, context_.probes, std::cerr)),
      waveform_(make_if<Waveform>(recordings.vcd, context_, system_.link_sending())),
      dump_(make_if<StateDump>(recordings.dump, context_, ports_to_dump(system_),
                               recordings.dump_at)),
      auditor_(context_, gpus_of(system_)) {
  if (recordings.capture != nullptr && !context_.real_data()) {
    context_.config.refuse("data", "must be real for --capture");
  }
  for (const std::string& warning : setup_.provenance.warnings) {
    context_.warnings.add(warning);
  }
  if (recordings.warnings) {
    context_.warnings.on_add([this](const std::string& text) {
      std::cerr << "warning (" + setup_.scheme.name + "): " + text + '\n';
    });
  }
  if (injector_) {
    injector_->tap(system_.host_memory());
    for (const System::Tenant& tenant : system_.tenants()) {
      if (tenant.peers != nullptr) {
        injector_->tap(*tenant.peers);
      }
    }
  }
  if (gpus_of(system_).size() > 1 && (waveform_ || dump_ || recordings.batches != nullptr)) {
    context_.warnings.add(
        "--batches, --dump and --vcd show the first GPU alone; --trace and --log show all");
  }
  record_batches(context_.probes, recordings.batches);
  capture_messages(context_.probes, recordings.capture);
}

Run::~Run() = default;

Outcome Run::simulate() {
  const DebuggerAid aid{system_.hal()};
  // A log shows progress itself, and would tangle with the line.
  Progress progress{context_.stats, setup_.scheme.name, recordings_.progress && !log_};
  const auto tick = [&](Time now) {
    progress.update(now);
    copy_launch_.settle(now);
    if (log_) {
      log_->write_up_to(now);
    }
  };
  Outcome outcome = laegis::simulate(context_, system_, workloads_.all(), tick,
                                     dump_ ? dump_->timed_callback() : std::nullopt);
  if (log_) {
    log_->finish(outcome);
  }
  if (waveform_) {
    waveform_->finish(outcome.ended);
  }
  if (dump_) {
    dump_->finish(outcome);
  }
  return outcome;
}

Json Run::result(const Outcome& outcome) {
  if (!outcome.failure) {
    // Whoever has the other runs of a comparison decides which of these to show.
    context_.warnings.on_add([](const std::string& /*text*/) {});
    for (const std::string& warning : unused_key_warnings(setup_, context_.stats)) {
      context_.warnings.add(warning);
    }
  }
  Json result = result_json(setup_, context_, outcome, auditor_);
  add_parameter_files(result, files_.inputs());
  if (injector_) {
    add_injections(result, setup_.injections, *injector_);
  }
  result["four_parts"] = copy_launch_.to_json();
  result["timeline"] = timeline_.to_json();
  return result;
}

Json run_in_this_process(const Setup& setup, const Recordings& recordings) {
  Run run{setup, recordings};
  return run.result(run.simulate());
}

Json run_in_child_process(const Setup& setup, bool interactive) {
  return json_from(in_child_process([&] {
    return to_text(run_in_this_process(setup, {.progress = interactive, .warnings = interactive}));
  }));
}

} // namespace laegis
