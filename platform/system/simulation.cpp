#include "platform/system/simulation.h"

#include "firmware/runtime/workload.h"
#include "models/base/util/text.h"
#include "models/tlm/deferred_checks.h"
#include "models/tlm/run_systemc.h"
#include "platform/audit/driver/driver_checks.h"
#include "platform/system/application.h"
#include "platform/system/watchdog.h"

#include <deque>

namespace laegis {
namespace {

/// The applications of all the tenants.
class Applications {
public:
  Applications(const System& system, std::span<Workload* const> workloads, DriverChecks* checks) {
    for (const System::Tenant& tenant : system.tenants()) {
      const auto index = static_cast<unsigned>(all_.size());
      gpus_ += tenant.gpus.size();
      const std::optional<unsigned> after = tenant.tenancy.after;
      all_.emplace_back(Application::Parts{index, tenant, *workloads[index], checks,
                                           after ? &all_[*after] : nullptr, start_line_, [this] {
                                             if (finished()) {
                                               stop_simulation();
                                             }
                                           }});
    }
  }

  Count gpus() const { return gpus_; }
  bool finished() const { return std::ranges::all_of(all_, &Application::finished); }
  void unload() { std::ranges::for_each(all_, &Application::unload); }

  void report(Outcome& outcome) {
    for (Application& application : all_) {
      outcome.failure = outcome.failure ? outcome.failure : application.mismatch();
      outcome.tenants.push_back(application.outcome());
    }
    Sha256 of_all;
    for (const TenantOutcome& tenant : outcome.tenants) {
      if (tenant.verified && tenant.output_sha256 && finished()) {
        outcome.verified = *tenant.verified && outcome.verified.value_or(true);
        outcome.output_sha256 = tenant.output_sha256;
        of_all.update(std::as_bytes(std::span{*tenant.output_sha256}));
      }
    }
    if (outcome.verified && all_.size() > 1) {
      outcome.output_sha256 = of_all.hex_digest();
    }
    if (outcome.tenants.front().name.empty()) {
      outcome.tenants.clear();
    }
  }

private:
  StartLine start_line_;
  std::deque<Application> all_;
  Count gpus_ = 0;
};

Failure stall(const Context& context, const std::string& symptom) {
  std::vector<std::string> waits;
  for (const auto& report : context.wait_reporters) {
    report(waits);
  }
  return {Status::stalled, "platform", symptom + ": " + join(waits, "; ")};
}

/// A slice ends where it would without the alarm, so the watchdog sees the same run.
void run_slice(const Context& context, const Applications& application, Time end,
               std::optional<TimedCallback>& timed_callback) {
  if (timed_callback && timed_callback->time < end) {
    if (timed_callback->time > global_time()) {
      run_systemc(to_sc(timed_callback->time - global_time()));
      if (context.error || application.finished() || !sc_core::sc_pending_activity()) {
        return;
      }
    }
    std::exchange(timed_callback, std::nullopt)->call();
  }
  run_systemc(to_sc(end - global_time()));
}

/// Any other error is thrown.
std::optional<Failure> failure_in(const Context& context) {
  try {
    if (context.error) {
      std::rethrow_exception(context.error);
    }
  } catch (const RunError& error) {
    return error.failure();
  }
  return std::nullopt;
}

std::optional<Failure> run_slices(Context& context, const Applications& application,
                                  PollWatch* polls, const std::function<void(Time)>& tick,
                                  std::optional<TimedCallback> timed_callback) {
  constexpr Time slice = 1ms;
  Watchdog watchdog{context, application.gpus()};
  for (sc_core::sc_time idle_time;; idle_time = sc_core::sc_time_to_pending_activity()) {
    // A slice that ended before the next event would not move the time.
    run_slice(context, application, global_time() + from_sc(idle_time) + slice, timed_callback);
    if (context.error || application.finished()) {
      return failure_in(context);
    }
    if (sc_core::sc_get_status() == sc_core::SC_STOPPED) {
      return stall(context, "a module called sc_stop before the workload ended");
    }
    if (!sc_core::sc_pending_activity()) {
      return stall(context, "nothing is left to happen");
    }
    const std::optional<std::string> symptom = watchdog.check(global_time());
    if (polls != nullptr) {
      polls->tick(global_time(), watchdog.quiet_since());
    }
    if (symptom) {
      return polls != nullptr ? polls->explain(stall(context, *symptom)) : stall(context, *symptom);
    }
    if (tick) {
      tick(global_time());
    }
  }
}

/// Data that fails such a check is the cause of whatever else went wrong.
void finish_checks(Memory& memory, std::optional<Failure>& failure) {
  auto* checks = dynamic_cast<DeferredChecks*>(&memory);
  if (std::optional<Failure> late = checks != nullptr ? checks->finish_checks() : std::nullopt) {
    failure = std::move(late);
  }
}

} // namespace

Outcome simulate(Context& context, System& system, std::span<Workload* const> workloads,
                 const std::function<void(Time)>& tick,
                 std::optional<TimedCallback> timed_callback) {
  const std::unique_ptr<DriverChecks> checks =
      DriverChecks::are_wanted(context.config) ? std::make_unique<DriverChecks>(context) : nullptr;
  Applications application{system, workloads, checks.get()};
  Outcome outcome;
  outcome.failure = run_slices(context, application, checks ? &checks->polls() : nullptr, tick,
                               std::move(timed_callback));
  outcome.ended = global_time();
  if (!context.region.started()) {
    context.region.start(outcome.ended);
    context.region.extend_to(outcome.ended);
  } else if (outcome.failure) {
    context.region.extend_to(outcome.ended);
  }
  application.report(outcome);
  if (checks && application.finished() && !context.error) {
    application.unload();
    // A driver's mistake is the cause of any wrong output.
    if (std::optional<Failure> mistake = context.error ? failure_in(context) : checks->finish()) {
      outcome.failure = std::move(mistake);
    }
  }
  finish_checks(system.host_memory(), outcome.failure);
  return outcome;
}

} // namespace laegis
