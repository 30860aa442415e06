#include "firmware/runtime/workload.h"
#include "models/base/util/text.h"
#include "scenarios/replay/accelsim/accelsim_list.h"

namespace laegis::traces::accelsim {
namespace {

namespace fs = std::filesystem;

const Model model = workload_seam.model("accelsim");
const Param<Path> trace{model, "workload.trace",
                        "A kernel list (kernelslist.g), or one kernel's .traceg or .tracez."};
const Param<bool> partial{
    model, "workload.partial", false,
    "Skip the list's missing files, and replay the whole blocks of a file that is cut."};
const Param<bool> preload{
    model, "workload.preload", true,
    "Pages that the GPU reads before anything touches them start on the CPU, and not as zeros."};
const Param<Count> operations_per_instruction{
    model,
    "workload.operations_per_instruction",
    "32",
    {"0", "65536"},
    "What any instruction of a warp costs its SM. Assumed: one operation on each of 32 lanes."};
const Param<Count> accesses_in_flight{
    model,
    "workload.accesses_in_flight",
    "8",
    {"1", "64"},
    "The most global memory instructions that a warp issues before it waits. Assumed."};

class AccelSim : public Workload {
public:
  explicit AccelSim(const Config& config) : path_(config[trace].text), trace_(config[preload]) {
    if (path_.empty()) {
      config.refuse(trace.key(), "accelsim needs the name of a kernel list or of a kernel's file");
    }
    BlockRounds rounds{config[operations_per_instruction], config[accesses_in_flight]};
    contents_ = record_trace(path_, config[partial], rounds, trace_);
  }

  void run(Runtime& runtime, Verifier& /*verifier*/) override {
    runtime.depends_on({path_});
    for (const fs::path& file : contents_.kernel_files) {
      runtime.depends_on({file});
    }
    report_counts(runtime);
    trace_.replay(runtime);
  }

private:
  void report_counts(Runtime& runtime) const {
    const InstructionCounts& counts = contents_.counts;
    runtime.report({"copies", contents_.copies});
    runtime.report({"instructions", counts.instructions});
    runtime.report({"loads", counts.loads});
    runtime.report({"stores", counts.stores});
    runtime.report({"atomics", counts.atomics});
    runtime.report({"gpu_bytes", counts.lane_bytes.value});
    runtime.report({"skipped_inactive", counts.inactive});
    runtime.report({"skipped_shared", counts.shared});
    runtime.report({"skipped_local", counts.local});
    runtime.report({"skipped_constant", counts.constant});
    runtime.report({"skipped_unknown", counts.unknown});
    if (const auto& names = counts.unknown_opcodes; !names.empty()) {
      runtime.report({"unknown_opcodes", join({names.begin(), names.end()})});
    }
    runtime.report({"missing_kernels", contents_.missing_kernels});
    runtime.report({"missing_thread_blocks", counts.missing_blocks});
  }

  fs::path path_;
  AccessTrace trace_;
  TraceContents contents_;
};

const Registered accelsim_registered = workload_seam.add<AccelSim>(
    model, "Replays the global memory accesses of an Accel-Sim trace on managed memory.");

} // namespace
} // namespace laegis::traces::accelsim
