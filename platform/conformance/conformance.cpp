#include "platform/conformance/conformance.h"

#include "models/base/text.h"
#include "platform/child_process.h"
#include "platform/conformance/memory_probe.h"
#include "platform/conformance/protocol_checker.h"
#include "platform/result.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace laegis::conformance {
namespace {

using Sets = std::vector<std::string>;

Sets operator+(Sets sets, const Sets& more) {
  sets.insert(sets.end(), more.begin(), more.end());
  return sets;
}

Sets workload(const std::string& name) {
  return {"workload.model=" + name, "workload.footprint=12MiB"};
}

/// One run: the user's scenario, with these changes.
struct Trial {
  Sets sets;
  std::optional<Injection> injection{};

  std::string text() const {
    return (sets.empty() ? "nothing" : "--set " + join(sets, " --set ")) +
           (injection
                ? fmt::format(", and a {} of message {}", name_of(injection->kind), injection->nth)
                : "");
  }
};

/// Runs in a child. A breach comes back as {"rule", "message"} in place of a result.
std::string guarded(const std::function<Json()>& job) {
  try {
    return to_text(job());
  } catch (const Breach& breach) {
    return to_text({{"rule", breach.rule().name}, {"message", breach.what()}});
  }
}

/// The name of the rule that an undisturbed run broke, or nothing.
std::string_view broken_by(const Json& result) {
  if (result.contains("rule")) {
    return result["rule"].get_ref<const std::string&>();
  }
  if (result["status"] == "audit-failure") {
    return result["audit"]["nonce_reuses"] > 0 ? rules::nonces.name : rules::plaintext.name;
  }
  static const std::map<std::string, std::string_view> by_status{
      {"ok", ""},
      {"wrong-output", rules::output.name},
      {"integrity-failure", rules::tags.name},
      {"device-error", rules::device_use.name},
      {"stalled", rules::progress.name}};
  return by_status.at(result["status"]);
}

class Kit {
public:
  explicit Kit(const Scenario& scenario) : scenario_(scenario), config_(setup_of({}).config) {
    for (const Rule* rule : rules::of_every_run) {
      verdicts_.push_back({rule});
    }
    for (const Rule* rule : rules::of_own_runs) {
      verdicts_.push_back({rule});
    }
  }

  std::vector<Verdict> check() {
    probe();
    const std::vector<Trial> trials = undisturbed_trials();
    const std::vector<Json> results = run(trials);
    for (std::size_t i = 0; i < trials.size(); ++i) {
      if (const std::string_view rule = broken_by(results[i]); !rule.empty()) {
        record(rule, results[i]["message"], trials[i].text());
      }
    }
    pass_over_unless("promises.unique_nonces", {&rules::nonces});
    pass_over_unless("promises.confidentiality",
                     {&rules::plaintext, &rules::pages_to_gpu, &rules::pages_to_cpu});
    pass_over_unless("promises.sealed_commands", {&rules::commands, &rules::faults});
    if (std::ranges::count(verdicts_, Verdict::Kind::broken, &Verdict::kind) > 0) {
      for (const Rule* rule : rules::of_own_runs) {
        pass_over(*rule, "mend the rules above first");
      }
      return verdicts_;
    }
    check_determinism(trials.front(), results.front());
    using enum Injection::Target;
    check_injections(rules::pages_to_gpu, h2d);
    check_injections(rules::pages_to_cpu, d2h);
    check_injections(rules::commands, command);
    check_injections(rules::faults, fault);
    return verdicts_;
  }

private:
  /// The first is the scenario's own workload.
  std::vector<Trial> undisturbed_trials() const {
    std::vector<Trial> trials{{}, {workload("triad")}, {workload("bfs")}, {workload("pingpong")}};
    // Eviction, an overflowing fault ring and key rotation, where the models have them.
    for (const std::string stress :
         {"driver.memory_limit=50%", "gpu.fault_buffer.entries=8", "gpu.iv_store.headroom=2",
          "driver.transfer.pages_per_key=512"}) {
      if (config_.entries().contains(parse_assignment(stress).key)) {
        trials.push_back({workload("pingpong") + Sets{stress}});
      }
    }
    return trials;
  }

  void probe() {
    const Json found = in_children(1, [&](std::size_t) {
                         probe_memories(config_);
                         return Json::object();
                       }).front();
    if (found.contains("rule")) {
      record(broken_by(found), found["message"], "");
    }
  }

  void check_determinism(const Trial& trial, const Json& first) {
    const std::vector<Trial> trials{
        trial, {trial.sets + Sets{"data=timing"}}, {trial.sets + Sets{"quantum=0ns"}}};
    const std::array checked{&rules::repeat, &rules::modes, &rules::quantum};
    const std::vector<Json> results = run(trials);
    const auto timed = [](const Json& result) {
      return Json{{"time_ns", result["time_ns"]}, {"counters", result["counters"]}};
    };
    for (std::size_t i = 0; i < trials.size(); ++i) {
      const Json& again = results[i];
      std::vector<std::string> changes;
      if (!broken_by(again).empty()) {
        changes = {again["message"]};
      } else if (checked.at(i) == &rules::repeat) {
        changes = differences(first, again);
      } else if (checked.at(i) == &rules::modes ||
                 std::abs(first["time_ns"].get<double>() - again["time_ns"].get<double>()) >
                     0.01 * again["time_ns"].get<double>()) {
        changes = differences(timed(first), timed(again));
      }
      if (!changes.empty()) {
        record(checked.at(i)->name, changes.front(), trials[i].text());
      }
    }
  }

  void check_injections(const Rule& rule, Injection::Target target) {
    using enum Injection::Kind;
    if (verdict_on(rule.name).kind == Verdict::Kind::not_checked) {
      return;
    }
    std::vector<Trial> trials;
    for (const Injection::Kind kind : {flip, replay, swap, drop}) {
      trials.push_back({workload("pingpong"), Injection{kind, target, 3, "conform"}});
    }
    const std::vector<Json> results = run(trials);
    bool fired = false;
    for (std::size_t i = 0; i < trials.size(); ++i) {
      const Json& result = results[i];
      if (result.contains("rule")) {
        record(rule.name, result["message"], trials[i].text());
      } else if (const Json& injection = result["injections"][0]; injection["fired"] == true) {
        fired = true;
        const std::string status = result["status"];
        if (status != (injection["blocked"] == true ? "ok" : "integrity-failure") &&
            (trials[i].injection->kind != drop || status != "stalled")) {
          record(rule.name, "the run ended as " + status + ", and not as integrity-failure",
                 trials[i].text());
        }
      }
    }
    if (!fired) {
      pass_over(rule, "no such message passed through host memory");
    }
  }

  Setup setup_of(const Trial& trial) const {
    Scenario scenario = scenario_;
    for (const std::string& assignment : Sets{"data=real"} + trial.sets) {
      const Setting setting = parse_assignment(assignment);
      if (setting.key == "workload.model") {
        scenario.forget("workload.");
      }
      scenario.add({setting});
    }
    Setup setup = scenario.resolve();
    setup.injections.assign(trial.injection ? 1 : 0, trial.injection.value_or(Injection{}));
    return setup;
  }

  std::vector<Json> run(const std::vector<Trial>& trials) const {
    return in_children(trials.size(), [&](std::size_t i) {
      const ProtocolChecker checker;
      return run_here(setup_of(trials[i]));
    });
  }

  static std::vector<Json> in_children(std::size_t count,
                                       const std::function<Json(std::size_t)>& job) {
    std::vector<Json> results(count);
    in_child_processes(
        count, available_cores(), [&](std::size_t i) { return guarded([&] { return job(i); }); },
        [&](std::size_t i, const Answer& answer) {
          results[i] = answer.kind == Answer::Kind::failed
                           ? Json{{"rule", rules::runs.name}, {"message", answer.text}}
                           : Json::parse(answer.value());
        });
    return results;
  }

  Verdict& verdict_on(std::string_view rule) {
    return *std::ranges::find(verdicts_, rule, [](const Verdict& each) { return each.rule->name; });
  }

  /// The first breach of a rule stands.
  void record(std::string_view rule, const std::string& evidence, const std::string& run) {
    if (Verdict& verdict = verdict_on(rule); verdict.kind != Verdict::Kind::broken) {
      verdict = {verdict.rule, Verdict::Kind::broken, evidence, run};
    }
  }

  void pass_over(const Rule& rule, const std::string& reason) {
    if (Verdict& verdict = verdict_on(rule.name); verdict.kind == Verdict::Kind::held) {
      verdict = {&rule, Verdict::Kind::not_checked, reason};
    }
  }

  void pass_over_unless(const std::string& promise, std::initializer_list<const Rule*> promised) {
    for (const Rule* rule : promised) {
      if (config_.entry(promise).value.number == 0) {
        pass_over(*rule, promise + " is false");
      }
    }
  }

  const Scenario& scenario_;
  Config config_;
  std::vector<Verdict> verdicts_;
};

} // namespace

std::vector<Verdict> check(const Scenario& scenario) { return Kit{scenario}.check(); }

} // namespace laegis::conformance
