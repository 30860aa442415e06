#include "firmware/runtime/workload.h"
#include "scenarios/replay/profile/nsys_replay.h"

#include <fmt/format.h>

#include <cmath>

namespace laegis::nsys {
namespace {

const Model nsys_model = workload_seam.model("nsys");
const Param<Path> api_trace{nsys_model, "workload.api_trace",
                            "The cuda_api_trace report of Nsight Systems, as CSV."};
const Param<Path> gpu_trace{nsys_model, "workload.gpu_trace",
                            "The cuda_gpu_trace report of the same run, as CSV."};
const Param<bool> assume_cc_off{nsys_model, "workload.assume_cc_off", false,
                                "Whether to replay a trace that looks recorded under CC."};

Path given(const Config& config, const Param<Path>& file, std::string_view report) {
  if (config[file].text.empty()) {
    config.refuse(file.key(),
                  fmt::format("name the file that 'nsys stats -f csv -r {}' writes", report));
  }
  return config[file];
}

double error_percent(const TracedAndReplayed& time) {
  const std::chrono::duration<double> error = time.replayed - time.traced;
  return std::round(error / std::max(time.traced, Time{1}) * 1e4) / 100 + 0.0; // never -0
}

class Nsys : public Workload {
public:
  explicit Nsys(const Config& config)
      : config_(config), api_(given(config, api_trace, "cuda_api_trace")),
        gpu_(given(config, gpu_trace, "cuda_gpu_trace")) {
    open(); // so that a wrong file is refused before anything runs
  }

  bool needs_rehearsal() const override { return true; }
  std::vector<Count> rehearse(Runtime& runtime) override { return CallCosts::rehearse(runtime); }
  void learn(const std::vector<Count>& rehearsed) override { without_cc_.emplace(rehearsed); }

  void run(Runtime& runtime, Verifier& /*verifier*/) override {
    runtime.depends_on(api_);
    runtime.depends_on(gpu_);
    const TraceSummary summary{open()};
    if (summary.sign_of_cc && !config_[assume_cc_off]) {
      throw InputError(fmt::format(
          "{}: this trace was recorded under confidential computing (CC), and a replay would count "
          "its costs twice: {}. Record it with CC off; if it was off, set {}=true",
          gpu_.text, *summary.sign_of_cc, assume_cc_off.key()));
    }
    const Totals totals = Replay{runtime, without_cc_.value(), summary}.run(open());
    report_times(runtime, totals);
    report_caveats(runtime, totals, summary);
  }

private:
  Trace open() const { return {api_.text, gpu_.text}; }

  bool is_on(std::string_view key) const { return config_.entry(key).value.number != 0; }

  void report_times(Runtime& runtime, const Totals& totals) const {
    const auto report = [&](const std::string& name, Time time) {
      runtime.report({name + "_ns", whole_ns(time)});
    };
    report("whole_run", totals.whole_run.replayed);
    report("context_creation", totals.context_creation.replayed);
    report("copy_calls", totals.copy_calls.replayed);
    report("launch_calls", totals.launch_calls.replayed);
    report("allocation_calls", totals.allocation_calls.replayed);
    report("estimated_allocation_cost",
           totals.allocation_calls.replayed - totals.allocation_calls.traced);
    report("unmodelled", totals.unmodelled.time());
    runtime.report({"failed_calls", totals.failed.count()});
    report("trace_time", totals.measured.traced);
    report("trace_whole_run", totals.whole_run.traced);
    report("trace_copy_calls", totals.copy_calls.traced);
    report("trace_launch_calls", totals.launch_calls.traced);
    if (!is_on("cpu.trust_domain") && !is_on("gpu.confidential")) { // as the trace's machine was
      runtime.report({"plain_error_percent", error_percent(totals.measured)});
      runtime.report({"plain_whole_run_error_percent", error_percent(totals.whole_run)});
    }
  }

  void report_caveats(Runtime& runtime, const Totals& totals, const TraceSummary& summary) const {
    const auto say_if = [&](bool applies, std::string name, std::string text) {
      if (applies) {
        runtime.report({std::move(name), std::move(text)});
      }
    };
    say_if(totals.unmodelled.count() > 0, "not_modelled", totals.unmodelled.to_text());
    say_if(totals.failed.count() > 0, "failed", totals.failed.to_text());
    say_if(summary.has_managed_memory, "managed_memory",
           "its faults keep their time without CC, so the cost of CC may be far higher");
    say_if(summary.has_several_threads, "threads", "the calls of several were replayed on one");
    say_if(summary.has_several_devices, "devices", "the work of several was replayed on one");
    say_if(summary.sign_of_cc.has_value(), "looks_recorded_under_cc",
           summary.sign_of_cc.value_or(""));
    say_if(without_cc_.value().module_load == Time{}, "preset",
           "this one lacks the measured costs of CUDA's calls; traces are meant for preset=h100");
  }

  const Config& config_;
  Path api_;
  Path gpu_;
  std::optional<CallCosts> without_cc_;
};

const Registered nsys_registered = workload_seam.add<Nsys>(
    nsys_model, "Replays a program that Nsight Systems traced without CC; meant for preset h100.");

} // namespace
} // namespace laegis::nsys
