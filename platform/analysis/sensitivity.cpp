#include "platform/analysis/sensitivity.h"

#include "models/base/util/errors.h"
#include "models/base/util/text.h"
#include "platform/analysis/guesses.h"
#include "platform/report/findings/means.h"
#include "platform/study/parallel.h"
#include "platform/study/progress_line.h"
#include "platform/system/unused_keys.h"

namespace laegis {
namespace {

/// One workload under one scheme, with nothing varied.
struct BaseRun {
  Setup setup;
  double time_ns = 0;
  std::set<std::string> unused{}; // keys that cannot change it
};

/// One value, moved one way in every run that has it.
struct Trial {
  std::string key;
  double factor;
  std::vector<std::string> values{}; // different ones, where the schemes differ
  std::vector<double> times_ns{};    // of each base run
  std::string problem{};
};

/// A run that a trial needs.
struct Job {
  std::size_t trial;
  std::size_t base;
  std::string value;
};

class Analysis {
public:
  Analysis(const Scenario& scenario, const SensitivityRequest& request) : request_(request) {
    for (const Setup& setup : setups_to_weigh(scenario, request)) {
      add_base(setup);
    }
    run_bases();
    run_trials();
  }

  Json to_json() const;

private:
  void add_base(const Setup& setup);
  void run_bases();
  void plan_trial(const std::string& key, double factor, std::vector<Job>& jobs);
  void run_trials();
  Json outcome_of(const std::vector<double>& times_ns) const;
  Json parameter_json(const std::string& key, const Config::Entry& entry, const Json& base) const;

  const SensitivityRequest& request_;
  std::vector<BaseRun> bases_; // by workload, and then by scheme
  std::map<std::string, Config::Entry> guesses_;
  std::vector<Trial> trials_;
  std::set<std::string> own_keys_;
  std::set<std::string> overridden_; // guesses of the preset's
  std::set<std::string> warnings_;
};

void Analysis::add_base(const Setup& setup) {
  if (!setup.injections.empty()) {
    throw InputError(setup.injections.front().place +
                     ": a run under attack has no time to compare");
  }
  // Timing mode gives the same time.
  Setup& added = bases_.emplace_back(BaseRun{with_values(setup, {{"data", "timing"}})}).setup;
  added.provenance.warnings = setup.provenance.warnings;
  for (const std::string& key : setup.provenance.own_keys) {
    if (setup.config.entries().contains(key)) {
      added.provenance.own_keys.push_back(key);
      own_keys_.insert(key);
    }
  }
  for (const Setting& setting : setup.preset.settings) {
    const auto entry = setup.config.entries().find(setting.key);
    if (own_keys_.contains(setting.key) && entry != setup.config.entries().end() &&
        entry->second.source.basis.empty() &&
        (mark_of(setting) == "fitted" || mark_of(setting) == "assumed")) {
      overridden_.insert(setting.key);
    }
  }
  for (const auto& [key, entry] : added.config.entries()) {
    if (!guess_mark_of(entry).empty()) {
      guesses_.insert_or_assign(key, entry);
      added.provenance.own_keys.push_back(key); // so that the result names those without effect
    }
  }
}

void Analysis::run_bases() {
  std::vector<Setup> setups;
  std::ranges::transform(bases_, std::back_inserter(setups), &BaseRun::setup);
  const std::vector<Json> results = run_all(setups, request_.at_once);
  for (std::size_t i = 0; i < bases_.size(); ++i) {
    const Json& result = results[i];
    if (result.at("status") != "ok" || result.at("time_ns") == 0) {
      throw std::runtime_error(fmt::format(
          "with nothing varied, {} under {} {}", result.at("config").value("workload.model", ""),
          setups[i].scheme.name,
          result["status"] == "ok" ? "takes no time" : "failed: " + result.value("message", "")));
    }
    guard_inputs_of(result);
    bases_[i].time_ns = result["time_ns"];
    for (const std::string& warning : result.value("warnings", std::vector<std::string>{})) {
      const std::optional<std::string> key = unused_key_in(warning);
      (key ? bases_[i].unused : warnings_).insert(key.value_or(warning));
    }
  }
  for (const std::string& key : own_keys_) {
    if (std::ranges::all_of(bases_,
                            [&](const BaseRun& base) { return base.unused.contains(key); })) {
      warnings_.insert(key + " was set, but had no effect");
    }
  }
}

void Analysis::plan_trial(const std::string& key, double factor, std::vector<Job>& jobs) {
  Trial trial{key, factor};
  for (const BaseRun& base : bases_) {
    const std::size_t index = trial.times_ns.size();
    trial.times_ns.push_back(base.time_ns);
    const auto entry = base.setup.config.entries().find(key);
    const bool is_guess =
        entry != base.setup.config.entries().end() && !guess_mark_of(entry->second).empty();
    const std::optional<std::string> value =
        is_guess ? scaled_value(entry->second, factor) : std::nullopt;
    if (value && std::ranges::count(trial.values, *value) == 0) {
      trial.values.push_back(*value);
    }
    if (value && !base.unused.contains(key)) {
      jobs.push_back({trials_.size(), index, *value});
    }
  }
  if (!trial.values.empty()) {
    trials_.push_back(std::move(trial));
  }
}

void Analysis::run_trials() {
  std::vector<Job> jobs;
  for (const auto& [key, entry] : guesses_) {
    plan_trial(key, 1 / request_.factor, jobs);
    plan_trial(key, request_.factor, jobs);
  }
  ProgressLine progress{"finished", jobs.size()};
  const auto run = [&](std::size_t i) {
    const Job& job = jobs[i];
    const Json result = run_in_this_process(
        with_values(bases_[job.base].setup, {{trials_[job.trial].key, job.value}}));
    if (result.at("status") != "ok") {
      throw std::runtime_error(result.value("status", "") + ": " + result.value("message", ""));
    }
    return to_line(result.at("time_ns"));
  };
  std::vector<std::string> problems(jobs.size());
  in_child_processes(jobs.size(), request_.at_once, run,
                     [&](std::size_t i, const ChildResult& answer) {
                       if (answer.kind == ChildResult::Kind::returned) {
                         trials_[jobs[i].trial].times_ns[jobs[i].base] = std::stod(answer.text);
                       } else {
                         problems[i] = answer.text;
                       }
                       progress.advance();
                     });
  for (std::size_t i = 0; i < jobs.size(); ++i) { // in an order that the host does not decide
    std::string& problem = trials_[jobs[i].trial].problem;
    problem = problem.empty() ? problems[i] : problem;
  }
}

Json Analysis::outcome_of(const std::vector<double>& times_ns) const {
  const std::size_t schemes = request_.schemes.size();
  Json times;
  for (std::size_t scheme = 0; scheme < schemes; ++scheme) {
    std::vector<double> own;
    for (std::size_t i = scheme; i < times_ns.size(); i += schemes) {
      own.push_back(times_ns[i]);
    }
    times[bases_[scheme].setup.scheme.name] =
        own.size() == 1 ? own.front() : geomean_of({{"", own}}).value_or(Estimate{}).mean;
  }
  Json outcome{{"time_ns", times}};
  if (schemes == 2) {
    outcome["speedup"] = times.front().get<double>() / times.back().get<double>();
  }
  return outcome;
}

Json Analysis::parameter_json(const std::string& key, const Config::Entry& entry,
                              const Json& base) const {
  const std::string& basis = entry.source.basis;
  Json parameter{{"key", key},
                 {"value", entry.value.text},
                 {"mark", guess_mark_of(entry)},
                 {"note", basis.substr(std::min(mark_of(entry.source).size() + 2, basis.size()))},
                 {"variations", Json::array()}};
  const auto keep_largest = [&](const char* effect, const Json& now, const Json& before) {
    const double change = std::abs(now.get<double>() / before.get<double>() - 1);
    parameter[effect] = std::max(parameter.value(effect, 0.0), change);
  };
  for (const Trial& trial : trials_) {
    if (trial.key != key) {
      continue;
    }
    Json variation{{"direction", trial.factor < 1 ? "down" : "up"},
                   {"value", join(trial.values, " or ")}};
    if (trial.problem.empty()) {
      variation.update(outcome_of(trial.times_ns));
      keep_largest("time_effect", variation["time_ns"].back(), base["time_ns"].back());
      if (base.contains("speedup")) {
        keep_largest("speedup_effect", variation["speedup"], base["speedup"]);
      }
    } else {
      variation["problem"] = trial.problem;
    }
    parameter["variations"].push_back(std::move(variation));
  }
  return parameter;
}

/// The least and the most of `field`, over the base and every variation.
Json range_of(const Json& base, const std::vector<Json>& parameters,
              const Json::json_pointer& field) {
  std::vector<double> values{base.at(field).get<double>()};
  for (const Json& parameter : parameters) {
    for (const Json& variation : parameter["variations"]) {
      if (variation.contains(field)) {
        values.push_back(variation[field]);
      }
    }
  }
  return {std::ranges::min(values), std::ranges::max(values)};
}

Json Analysis::to_json() const {
  std::vector<double> times_ns;
  std::ranges::transform(bases_, std::back_inserter(times_ns), &BaseRun::time_ns);
  const Json base = outcome_of(times_ns);
  std::vector<Json> parameters;
  Json not_varied = Json::array();
  for (const std::string& key : overridden_) {
    not_varied.push_back({{"key", key}, {"reason", "you set it without a mark"}});
  }
  for (const auto& [key, entry] : guesses_) {
    Json parameter = parameter_json(key, entry, base);
    if (parameter.contains("time_effect")) {
      parameters.push_back(std::move(parameter));
      continue;
    }
    const Json& failed = parameter["variations"];
    const bool is_zero = entry.value.number == 0 && entry.declaration->kind != Kind::choice;
    not_varied.push_back({{"key", key},
                          {"reason", !failed.empty() ? failed.front().value("problem", "")
                                     : is_zero       ? "it is zero"
                                                     : "it cannot be scaled"}});
  }
  std::ranges::stable_sort(parameters, std::greater{}, [](const Json& each) {
    return std::pair{each.value("speedup_effect", 0.0), each.value("time_effect", 0.0)};
  });

  Json report{{"version", version()}, {"preset", bases_.front().setup.preset.name}};
  for (std::size_t i = 0; i < bases_.size(); ++i) {
    const Setup& setup = bases_[i].setup;
    if (i < request_.schemes.size()) {
      report["schemes"].push_back(setup.scheme.name);
    }
    if (i % request_.schemes.size() == 0) {
      report["workloads"].push_back(setup.config.get<Count>("tenant.count") > 0
                                        ? "the tenants"
                                        : setup.config.entry(workload_axis).value.text);
    }
  }
  report["factor"] = request_.factor;
  report.update(base);
  report["time_range_ns"] =
      range_of(base, parameters,
               Json::json_pointer{"/time_ns"} / report["schemes"].back().get<std::string>());
  if (base.contains("speedup")) {
    report["speedup_range"] = range_of(base, parameters, Json::json_pointer{"/speedup"});
  }
  report["parameters"] = parameters;
  report["not_varied"] = not_varied;
  if (!warnings_.empty()) {
    report["warnings"] = warnings_;
  }
  return report;
}

} // namespace

std::vector<Setup> setups_to_weigh(const Scenario& scenario, const SensitivityRequest& request) {
  std::set<std::string> named;
  for (const std::string& workload : request.workloads) {
    if (normalised(workload).empty() || !named.insert(normalised(workload)).second) {
      throw InputError(fmt::format("--workloads: '{}' is empty or named twice", workload));
    }
  }
  std::vector<Setup> setups;
  for (const std::string& workload :
       request.workloads.empty() ? std::vector<std::string>{""} : request.workloads) {
    Scenario one = scenario;
    if (!workload.empty()) {
      one.add({{std::string{workload_axis}, workload, "--workloads"}});
      one.vary(std::string{workload_axis});
    }
    std::ranges::move(one.resolve_each(request.schemes), std::back_inserter(setups));
  }
  if (!request.workloads.empty() && setups.front().config.get<Count>("tenant.count") > 0) {
    throw InputError("--workloads: this scenario's tenants have their own");
  }
  return setups;
}

Json sensitivity_of(const Scenario& scenario, const SensitivityRequest& request) {
  return Analysis{scenario, request}.to_json();
}

} // namespace laegis
