#include "platform/conformance/conformance.h"

#include "models/base/util/errors.h"
#include "models/sim/warnings.h"
#include "platform/conformance/memory_probe.h"
#include "platform/conformance/trial.h"
#include "platform/conformance/variation.h"

#include <fmt/format.h>

namespace laegis::conformance {
namespace {

using Sets = std::vector<std::string>;
using enum Verdict::Kind;

constexpr Bytes largest_footprint = 16_MiB;
constexpr double quantum_tolerance = 0.01;

/// Three blocks, so that half of the memory makes for evictions.
const Sets triad{"workload.model=triad", "workload.footprint=6MiB"};
const Sets bfs{"workload.model=bfs", "workload.footprint=1MiB"};
const Sets copies{"workload.model=odd-copies"};
/// Pages cross both ways, and more than once.
Sets pingpong(const std::string& footprint, const std::string& more = "data=real") {
  return {"workload.model=pingpong", "workload.footprint=" + footprint, "workload.rounds=3", more};
}

Json times_of(const Json& result) {
  return {{"time_ns", result["time_ns"]}, {"counters", result["counters"]}};
}

bool is_endless_poll(const Json& result) {
  return result["status"] == "driver-error" &&
         result["message"].get<std::string>().find("a poll that") != std::string::npos;
}

class ConformanceSuite {
public:
  ConformanceSuite(const Setup& setup, Time patience) : patience_(patience), own_(own_run(setup)) {}

  /// A stage means something only if those before it ended, and broke nothing.
  Report check() {
    for (const auto stage : {&ConformanceSuite::probe, &ConformanceSuite::run_own_workload,
                             &ConformanceSuite::run_our_workloads,
                             &ConformanceSuite::check_determinism_and_injections}) {
      if (!time_out_ &&
          std::ranges::none_of(verdicts_, [](auto& each) { return each.second.kind == broken; })) {
        (this->*stage)();
      }
    }
    Report report{{}, notes_, warnings_.all()};
    for (const Rule* rule : rules::all) {
      skip(*rule, time_out_.value_or("mend what is broken first"));
      report.verdicts.push_back(verdicts_.at(rule));
    }
    return report;
  }

private:
  Setup own_run(const Setup& setup) {
    Sets sets{"data=real", "expect=ok"};
    if (!setup.injections.empty()) {
      notes_.emplace_back("the scenario's own injections are left out");
    }
    const auto footprint = setup.config.entries().find("workload.footprint");
    if (footprint != setup.config.entries().end() &&
        Bytes{footprint->second.value.number} > largest_footprint) {
      sets.push_back("workload.footprint=" + to_text(largest_footprint));
      notes_.push_back("the workload's footprint is cut to " + to_text(largest_footprint));
    }
    return with_settings(setup, sets);
  }

  void probe() {
    const TrialResult trial = run_trials(1, patience_, [&](std::size_t) {
                                return Json{{"dmi", probe_memories(own_.config)}};
                              }).front();
    if (trial.refusal) {
      throw InputError(*trial.refusal);
    }
    if (trial.timed_out) {
      time_out_ = trial.evidence;
      return;
    }
    if (trial.broken != nullptr) {
      verdicts_[trial.broken] = {trial.broken, broken, trial.evidence};
      return;
    }
    mark_held(rules::memory);
    if (trial.result["dmi"] == false) {
      skip(rules::dmi, "no memory grants DMI");
    }
  }

  void run_own_workload() {
    const TrialResult trial = run({own_}).front();
    if (trial.refusal) {
      throw InputError(*trial.refusal);
    }
    if (record_trial(own_, trial) && trial.result["verified"].is_null()) {
      notes_.emplace_back("the scenario's workload verifies nothing, so only the kit's do");
    }
    own_result_ = trial.result;
  }

  void run_our_workloads() {
    std::vector setups{with_settings(own_, triad), with_settings(own_, bfs),
                       with_settings(own_, pingpong("1MiB")),
                       with_settings(own_, {"workload.model=reuse", "workload.footprint=1MiB"})};
    // Eviction, an overflowing fault ring and key rotation, where the models have them.
    for (const auto& [stress, footprint] : {std::pair{"driver.memory_limit=50%", "6MiB"},
                                            {"gpu.fault_buffer.entries=8", "1MiB"},
                                            {"gpu.iv_store.headroom=2", "1MiB"},
                                            {"driver.transfer.pages_per_key=512", "2MiB"}}) {
      if (own_.config.entries().contains(parse_assignment(stress).key)) {
        setups.push_back(with_settings(own_, pingpong(footprint, stress)));
      }
    }
    setups.push_back(with_settings(own_, copies));
    std::vector<TrialResult> trials = run(setups);
    has_explicit_path_ = !trials.back().refusal;
    if (!has_explicit_path_ && trials.back().refusal->find("driver.model") != std::string::npos) {
      trials.pop_back(); // a driver need not have one
    }
    bool sound = true;
    bool verified = own_result_["verified"] == true;
    for (std::size_t i = 0; i < trials.size(); ++i) {
      verified = record_trial(setups[i], trials[i]) || verified;
      sound = sound && trials[i].broken == nullptr;
    }
    if (!sound || time_out_) {
      return;
    }
    if (!verified) {
      skip(rules::output, "no run had an output to verify");
    }
    if (own_result_["audit"]["messages"] == 0) {
      skip(rules::tags, "no message is sealed");
    }
    skip_unless("promises.unique_nonces", {&rules::nonces});
    skip_unless("promises.confidentiality", {&rules::plaintext});
    skip_unless("promises.link_integrity", {&rules::pages_to_gpu, &rules::pages_to_cpu});
    skip_unless("promises.sealed_commands", {&rules::commands, &rules::faults});
    for (const Rule* rule :
         {&rules::runs, &rules::progress, &rules::device_use, &rules::driver, &rules::tags,
          &rules::output, &rules::nonces, &rules::plaintext, &rules::response, &rules::payload,
          &rules::time, &rules::debug, &rules::dmi, &rules::request}) {
      mark_held(*rule);
    }
  }

  void check_determinism_and_injections() {
    check_repeat_and_modes();
    using enum Injection::Target;
    check_injections(rules::pages_to_gpu, h2d);
    check_injections(rules::pages_to_cpu, d2h);
    check_injections(rules::commands, command);
    check_injections(rules::faults, fault);
  }

  void check_repeat_and_modes() {
    compare(rules::repeat, own_, {}, differences);
    if (verdicts_.at(&rules::repeat).kind == broken) {
      return;
    }
    const auto in_time = [](const Json& one, const Json& other) {
      return differences(times_of(one), times_of(other));
    };
    compare(rules::modes, own_, {"data=timing"}, in_time);
    compare(rules::modes, with_settings(own_, pingpong("1MiB")), {"data=timing"}, in_time);
    if (has_explicit_path_) {
      compare(rules::modes, with_settings(own_, copies), {"data=timing"}, in_time);
    }
    // Our workload and our quantum: another may hang on a race, however sound the models are.
    compare(rules::quantum, with_settings(own_, pingpong("1MiB", "quantum=0ns")), {"quantum=5us"},
            [&](const Json& exact, const Json& loose) {
              const double ratio = loose["time_ns"].get<double>() / exact["time_ns"].get<double>();
              return std::abs(ratio - 1) > quantum_tolerance ? in_time(exact, loose) : Sets{};
            });
  }

  /// Runs `setup` as it is and with `change`. `differ` lists what is amiss between the results.
  void compare(const Rule& rule, const Setup& setup, const Sets& change,
               const std::function<Sets(const Json&, const Json&)>& differ) {
    const Setup changed = with_settings(setup, change);
    const std::vector<TrialResult> trials =
        &setup == &own_ ? std::vector{TrialResult{own_result_}, run({changed}).front()}
                        : run({setup, changed});
    for (std::size_t i = 0; i < trials.size(); ++i) {
      if (trials[i].refusal) {
        skip(rule, *trials[i].refusal);
        return;
      }
      if (trials[i].timed_out) {
        leave_unchecked(rule, trials[i].evidence);
        return;
      }
      if (trials[i].broken != nullptr) {
        record(rule, trials[i].evidence, i == 0 ? setup : changed);
        return;
      }
    }
    if (const Sets found = differ(trials[0].result, trials[1].result); !found.empty()) {
      record(rule,
             fmt::format("{}, {}", change.empty() ? "run again" : "with " + change[0], found[0]),
             setup);
    }
    mark_held(rule);
  }

  void check_injections(const Rule& rule, Injection::Target target) {
    using enum Injection::Kind;
    if (verdicts_.contains(&rule)) {
      return;
    }
    std::vector<Setup> setups;
    for (const Injection::Kind kind : {flip, replay, swap, drop}) {
      setups.push_back(with_settings(own_, pingpong("256KiB")));
      setups.back().injections = {{kind, target, 3, "conform"}};
    }
    if (has_explicit_path_ && target != Injection::Target::fault) {
      setups.push_back(with_settings(own_, copies));
      setups.back().injections = {{flip, target, 3, "conform"}};
    }
    const std::vector<TrialResult> trials = run(setups);
    for (std::size_t i = 0; i < trials.size(); ++i) {
      const Json& result = trials[i].result;
      if (trials[i].timed_out) {
        leave_unchecked(rule, trials[i].evidence);
      } else if (result.is_null()) {
        if (trials[i].broken != nullptr) {
          record(rule, trials[i].evidence, setups[i]);
        }
      } else if (const Json& injection = result["injections"][0]; injection["fired"] == true) {
        const std::string status = result["status"];
        const std::string due = injection["blocked"] == true ? "ok" : "integrity-failure";
        const bool waits_in_vain = status == "stalled" || is_endless_poll(result);
        if (status != due && (setups[i].injections[0].kind != drop || !waits_in_vain)) {
          record(rule, fmt::format("the run ended as {}, and not as {}", status, due), setups[i]);
        }
        mark_held(rule);
      }
    }
    skip(rule, "no such message was read from host memory");
  }

  std::vector<TrialResult> run(const std::vector<Setup>& setups) const {
    return run_trials(setups.size(), patience_,
                      [&](std::size_t i) { return run_in_this_process(setups[i]); });
  }

  /// Takes down what an undisturbed run came to. True if it ended well.
  bool record_trial(const Setup& setup, const TrialResult& trial) {
    if (trial.refusal) {
      notes_.push_back(fmt::format("a run of {} is left out: {}",
                                   setup.config.entry("workload.model").value.text,
                                   *trial.refusal));
    } else if (trial.timed_out) {
      time_out_ = trial.evidence;
    } else if (trial.broken != nullptr) {
      record(*trial.broken, trial.evidence, setup);
    }
    if (trial.result.contains("warnings")) {
      for (const std::string warning : trial.result["warnings"]) {
        warnings_.add(warning);
      }
    }
    return !trial.refusal && !trial.timed_out && trial.broken == nullptr;
  }

  /// One run that is missing outweighs any number that held.
  void leave_unchecked(const Rule& rule, const std::string& reason) {
    if (!verdicts_.contains(&rule) || verdicts_.at(&rule).kind != broken) {
      verdicts_[&rule] = {&rule, not_checked, reason};
    }
  }

  /// The first breach of a rule stands, and overturns any other verdict.
  void record(const Rule& rule, const std::string& evidence, const Setup& setup) {
    if (!verdicts_.contains(&rule) || verdicts_.at(&rule).kind != broken) {
      verdicts_[&rule] = {&rule, broken, evidence, as_scenario(setup)};
    }
  }

  /// These two apply to a rule that has no verdict yet.
  void mark_held(const Rule& rule) { verdicts_.emplace(&rule, Verdict{&rule, held}); }
  void skip(const Rule& rule, const std::string& reason) {
    verdicts_.emplace(&rule, Verdict{&rule, not_checked, reason});
  }

  void skip_unless(const std::string& promise, std::initializer_list<const Rule*> promised) {
    for (const Rule* rule : promised) {
      if (own_.config.entry(promise).value.number == 0) {
        skip(*rule, promise + " is false");
      }
    }
  }

  Time patience_;
  std::vector<std::string> notes_;
  Warnings warnings_;
  std::optional<std::string> time_out_;
  Setup own_;
  Json own_result_;
  bool has_explicit_path_ = false;
  std::map<const Rule*, Verdict> verdicts_;
};

} // namespace

Report check(const Setup& setup, Time patience) {
  return ConformanceSuite{setup, patience}.check();
}

} // namespace laegis::conformance
