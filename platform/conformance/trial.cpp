#include "platform/conformance/trial.h"

#include "platform/conformance/protocol_checker.h"
#include "platform/io/child_process.h"

#include <unistd.h>

#include <csignal>
#include <cstring>

namespace laegis::conformance {
namespace {

/// Runs in the child. A breach goes back as {"rule", "message"} in place of a result.
std::string attempt(Time patience, const std::function<Json()>& job) {
  alarm(static_cast<unsigned>(std::chrono::ceil<std::chrono::seconds>(patience).count()));
  Json result;
  try {
    with_protocol_checked([&] { result = job(); });
  } catch (const Violation& violation) {
    result = {{"rule", violation.rule().name}, {"message", violation.what()}};
  }
  return to_text(result);
}

const Rule* broken_by(const Json& result) {
  const std::string status = result.value("status", "ok");
  if (status == "audit-failure") {
    if (result["audit"]["nonce_reuses"] > 0) {
      return &rules::nonces;
    }
    return result["failure"]["component"] == "gpu.front_end" ? &rules::commands : &rules::plaintext;
  }
  static const std::map<std::string, const Rule*> by_status{{"ok", nullptr},
                                                            {"wrong-output", &rules::output},
                                                            {"integrity-failure", &rules::tags},
                                                            {"device-error", &rules::device_use},
                                                            {"stalled", &rules::progress},
                                                            {"driver-error", &rules::driver}};
  return by_status.at(status);
}

TrialResult trial_of(const ChildResult& answer, Time patience) {
  if (answer.text.empty()) {
    return {{}, &rules::runs, "a run called exit"};
  }
  if (answer.kind == ChildResult::Kind::bad_input) {
    return {.refusal = answer.text};
  }
  if (answer.kind == ChildResult::Kind::failed) {
    if (answer.text.ends_with(strsignal(SIGALRM))) {
      return {.evidence = "a run had not ended after " + to_text(patience) +
                          " of the host's time; raise --patience",
              .timed_out = true};
    }
    return {{}, &rules::runs, answer.text};
  }
  const Json result = json_from(answer.text);
  const std::string message = result.value("message", "");
  for (const Rule* rule : rules::all) {
    if (rule->name == result.value("rule", "")) {
      return {{}, rule, message};
    }
  }
  return {result, broken_by(result), message};
}

} // namespace

std::vector<TrialResult> run_trials(std::size_t count, Time patience,
                                    const std::function<Json(std::size_t)>& job) {
  std::vector<TrialResult> trials(count);
  in_child_processes(
      count, available_cores(),
      [&](std::size_t i) { return attempt(patience, [&] { return job(i); }); },
      [&](std::size_t i, const ChildResult& answer) { trials[i] = trial_of(answer, patience); });
  return trials;
}

} // namespace laegis::conformance
