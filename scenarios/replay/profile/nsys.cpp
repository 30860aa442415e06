#include "firmware/runtime/workload.h"
#include "models/base/config/former_value.h"
#include "models/base/util/text.h"
#include "scenarios/replay/profile/formats/profile_files.h"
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
const FormerValue former_process{nsys_model, "workload.process", "0"};
const FormerValue former_change{nsys_model, "workload.change", "none"};

const Model profile_model = workload_seam.model("profile");
const Param<Path> profile_trace{
    profile_model, "workload.trace",
    "Nsight Systems' .sqlite export, or PyTorch's .json or .json.gz trace."};

struct Choices {
  explicit Choices(Model owner)
      : assume_cc_off(owner, "workload.assume_cc_off", false,
                      "Whether to replay a trace that looks recorded under CC."),
        process(owner, "workload.process", "0", {"0", "4294967295"},
                "The ID of the process to replay, if there are several."),
        change(
            owner, "workload.change",
            {change_names[0], change_names[1], change_names[2], change_names[3], change_names[4]},
            "A change to the program, to see what it would gain.") {}

  Param<bool> assume_cc_off;
  Param<Count> process;
  Choice change;
};
const Choices nsys_choices{nsys_model};
const Choices profile_choices{profile_model};

const Param<Time> secure_within{
    every_model,
    "runtime.copy.secure_within",
    "0ns",
    {"0ns", "1s"},
    "What CC adds to a replayed copy within the GPU, besides what it adds to a launch."};
const FormerValue former_secure_within{every_model, "runtime.copy.secure_within", "0ns"};

constexpr double trusted_error_percent = 3;

Path given(const Config& config, const Param<Path>& file, std::string_view what) {
  if (config[file].text.empty()) {
    config.refuse(file.key(), fmt::format("name {}", what));
  }
  return config[file];
}

double error_percent(const TracedAndReplayed& time) {
  const std::chrono::duration<double> error = time.replayed - time.traced;
  return std::round(error / std::max(time.traced, Time{1}) * 1e4) / 100 + 0.0; // never -0
}

class ProfileReplay : public Workload {
public:
  ProfileReplay(const Config& config, const Choices& choices, Path calls, Path work)
      : config_(config), choices_(choices), calls_(std::move(calls)), work_(std::move(work)),
        files_(calls_.text, work_.text) {}

  bool needs_rehearsal() const override { return true; }
  std::vector<Count> rehearse(Runtime& runtime) override { return CallCosts::rehearse(runtime); }
  void learn(const std::vector<Count>& rehearsed) override { without_cc_.emplace(rehearsed); }

  void run(Runtime& runtime, Verifier& /*verifier*/) override {
    runtime.depends_on(calls_);
    if (work_.text != calls_.text) {
      runtime.depends_on(work_);
    }
    const Trace trace{files_.read(), static_cast<Id>(config_[choices_.process])};
    const TraceSummary summary{trace, runtime.gpu_count()};
    if (summary.sign_of_cc && !config_[choices_.assume_cc_off]) {
      throw InputError(fmt::format(
          "{}: this trace was recorded under confidential computing (CC), and a replay would count "
          "its costs twice: {}. Record it with CC off; if it was off, set {}=true",
          work_.text, *summary.sign_of_cc, choices_.assume_cc_off.key()));
    }
    const Time within = is_on("gpu.confidential") ? config_[secure_within] : Time{};
    const Replay::Settings settings{within, change(), keeps_fast_copies(),
                                    runtime.gpu_count() == 1 || is_without_cc()};
    const Totals totals = Replay{runtime, without_cc_.value(), summary, settings}.run(trace);
    report_times(runtime, totals);
    report_counts(runtime, trace.counts());
    warn_of_capture(runtime, summary, trace);
    warn_of_gpus(runtime, summary, trace);
    warn_of_replay(runtime, totals, summary);
    report_caveats(runtime, totals, summary);
    if (!trace.devices().empty() && !trace.devices().front().empty()) {
      runtime.report({"traced_gpu", trace.devices().front()});
    }
    report_remedies(runtime, totals, trace);
  }

private:
  bool is_on(std::string_view key) const { return config_.entry(key).value.number != 0; }

  bool is_without_cc() const { return !is_on("cpu.trust_domain") && !is_on("gpu.confidential"); }
  bool is_like_trace() const { return is_without_cc() && change() == Change::none; }

  /// Whoever chooses a slower link or another memory wants to see what that costs.
  bool keeps_fast_copies() const {
    return is_like_trace() && config_.get<std::string>("cpu.memory.model") == "dram" &&
           config_.get<std::string>("pcie.model") == "pcie" &&
           config_.get<Count>("pcie.generation") >= 5 && config_.get<Count>("pcie.lanes") >= 16;
  }

  Change change() const {
    return static_cast<Change>(std::ranges::find(change_names, config_[choices_.change]) -
                               change_names.begin());
  }

  void report_remedies(Runtime& runtime, const Totals& totals, const Trace& trace) const {
    if (change() != Change::none) {
      const std::string changed = describe_changed(trace.calls(), change());
      runtime.report({"changed", changed.empty() ? "no call" : changed});
    } else if (!is_without_cc()) {
      runtime.report({"dearest_calls", totals.dearest.to_text()});
      runtime.report({"possible_changes", join(possible_changes(trace.calls()))});
    }
  }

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
    report("estimated_event_cost", totals.added_to_events);
    report("unmodelled", totals.unmodelled.time());
    runtime.report({"failed_calls", totals.failed.count()});
    report("trace_time", totals.measured.traced);
    report("trace_whole_run", totals.whole_run.traced);
    report("trace_copy_calls", totals.copy_calls.traced);
    report("trace_launch_calls", totals.launch_calls.traced);
    if (is_like_trace()) {
      runtime.report({"plain_error_percent", error_percent(totals.measured)});
      runtime.report({"plain_whole_run_error_percent", error_percent(totals.whole_run)});
    }
  }

  static void report_counts(Runtime& runtime, const WorkCounts& counts) {
    for (const auto& [name, count] : {std::pair{"kernels", counts.kernels},
                                      {"memsets", counts.memsets},
                                      {"bytes_up", counts.uploaded.value},
                                      {"bytes_down", counts.downloaded.value},
                                      {"device_copies", counts.device_copies},
                                      {"device_copy_bytes", counts.within_gpu.value}}) {
      runtime.report({name, count});
    }
  }

  static auto warner(const Runtime& runtime) {
    return [&warnings = runtime.machine().context.warnings](bool applies, const std::string& text) {
      if (applies) {
        warnings.add(text);
      }
    };
  }

  static void warn_of_capture(const Runtime& runtime, const TraceSummary& summary,
                              const Trace& trace) {
    const auto warn_if = warner(runtime);
    const WorkCounts& counts = trace.counts();
    warn_if(counts.transfers_without_work > 0,
            fmt::format(
                "the capture has {} calls to copy or set memory without their GPU work, so "
                "CC adds nothing to them; they were empty, or within the host, or rows are missing",
                counts.transfers_without_work));
    warn_if(counts.of_no_process > 0,
            fmt::format("{} pieces of GPU work are of a process without calls, and are left out",
                        counts.of_no_process));
    warn_if(trace.unknown_work().count() > 0,
            "this GPU work is of no kind that is modelled, and is left out: " +
                trace.unknown_work().to_text());
    warn_if(summary.sign_of_cc.has_value(),
            "the profile looks recorded under CC, whose costs would then count twice: " +
                summary.sign_of_cc.value_or(""));
    warn_if(counts.without_call > 0,
            fmt::format("the capture lacks the calls of {} pieces of GPU work, as when it begins "
                        "in the middle of a run; they keep their traced times",
                        counts.without_call));
    warn_if(counts.launches_without_work > 0,
            fmt::format("the capture has {} launches without their work, as when it stops early or "
                        "its file is cut short; that work is missing",
                        counts.launches_without_work));
    warn_if(summary.name_in_two_cases.has_value(),
            "the kernel " + excerpt(summary.name_in_two_cases.value_or("")) +
                " differs from another only in letter case, and has a first launch of its own");
  }

  void warn_of_gpus(Runtime& runtime, const TraceSummary& summary, const Trace& trace) const {
    const auto warn_if = warner(runtime);
    const Count gpus = runtime.gpu_count();
    const Bytes sent = trace.counts().to_peers;
    warn_if(trace.devices().size() > gpus,
            fmt::format("the work of {} GPUs is replayed on {}; set gpu.count",
                        trace.devices().size(), gpus));
    warn_if(sent > 0_B && gpus == 1,
            fmt::format("{} bytes are sent to another GPU, and keep their traced time; under CC "
                        "that path is absent or different, so set gpu.count and peer.model",
                        sent.value));
    warn_if(sent > 0_B && gpus > 1 && !is_without_cc(),
            fmt::format(
                "{} bytes are sent to another GPU by peer.model={}; the trace had them without CC",
                sent.value, config_.get<std::string>("peer.model")));
    warn_if(
        summary.has_collectives && !is_without_cc(),
        "NCCL's kernels keep their traced time, though under CC their path is slower or absent");
    if (trace.devices().size() > gpus) {
      runtime.report({"devices", gpus == 1 ? "the work of several was replayed on one"
                                           : "the work of several was replayed on fewer"});
    }
    if (summary.gpus_needed > 1) {
      runtime.report({"gpus_needed", summary.gpus_needed});
    }
  }

  void warn_of_replay(const Runtime& runtime, const Totals& totals,
                      const TraceSummary& summary) const {
    const auto warn_if = warner(runtime);
    warn_if(
        !is_without_cc() && totals.held_other_threads * 50 > totals.measured.replayed,
        fmt::format("the threads are replayed on one, so the time may be too long by {:.3f} ms "
                    "that one spent in calls while another had work to issue",
                    std::chrono::duration<double, std::milli>{totals.held_other_threads}.count()));
    warn_if(!is_without_cc() && summary.has_copies_in_graphs,
            "a graph's copies to or from the host are assumed to be enciphered as it is launched");
    warn_if(
        totals.unknown_waits.time() * 50 > totals.measured.traced,
        "these calls are not known, and keep their time, though they seem to wait for the GPU: " +
            totals.unknown_waits.to_text());
    warn_if(summary.has_managed_memory && !is_without_cc(),
            "managed memory keeps the faults that it had without CC, so the cost of CC may be far "
            "higher");
    warn_if(
        summary.context_call == nullptr && !is_without_cc(),
        "no call in the profile creates the context, so whole_run_ns lacks what CC adds to that");
    warn_if(totals.added_to_events * 100 > totals.measured.replayed,
            "over 1% of the time is an estimate, estimated_event_cost_ns: a hypercall for each "
            "cudaEventRecord, which no measurement backs");
    warn_if(summary.is_of_hip,
            "this is a profile of HIP on an AMD GPU, and is replayed as if its calls were CUDA's");
    const double error = error_percent(totals.measured);
    warn_if(is_like_trace() && std::abs(error) > trusted_error_percent,
            fmt::format("without CC the replay is {:+.1f}% from the trace's own time, so other "
                        "schemes' are no nearer",
                        error));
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
    say_if(summary.sign_of_cc.has_value(), "looks_recorded_under_cc",
           summary.sign_of_cc.value_or(""));
    say_if(without_cc_.value().module_load == Time{}, "preset",
           "this one lacks the measured costs of CUDA's calls; traces are meant for preset=h100");
  }

  const Config& config_;
  const Choices& choices_;
  Path calls_;
  Path work_;
  ProfileFiles files_;
  std::optional<CallCosts> without_cc_;
};

struct Nsys : ProfileReplay {
  explicit Nsys(const Config& config)
      : ProfileReplay(
            config, nsys_choices,
            given(config, api_trace, "the file that 'nsys stats -f csv -r cuda_api_trace' writes"),
            given(config, gpu_trace,
                  "the file that 'nsys stats -f csv -r cuda_gpu_trace' writes")) {}
};

struct OneFile : ProfileReplay {
  explicit OneFile(const Config& config)
      : ProfileReplay(config, profile_choices,
                      given(config, profile_trace, "a .sqlite, .json or .json.gz profile"),
                      config[profile_trace]) {}
};

const Registered profile_registered = workload_seam.add<OneFile>(
    profile_model,
    "Replays Nsight Systems' SQLite export or PyTorch's trace; meant for preset h100.");
const Registered nsys_registered = workload_seam.add<Nsys>(
    nsys_model, "Replays a program that Nsight Systems traced without CC; meant for preset h100.");

} // namespace
} // namespace laegis::nsys
