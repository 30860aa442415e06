#include "firmware/runtime/workload.h"
#include "models/base/util/text.h"
#include "scenarios/replay/accelsim/accelsim_kernel.h"

#include <fmt/format.h>

namespace laegis::traces::accelsim {
namespace {

namespace fs = std::filesystem;

const Model model = workload_seam.model("accelsim");
const Param<Path> trace{model, "workload.trace",
                        "A kernel list (kernelslist.g), or one kernel's .traceg or .traceg.xz."};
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

constexpr std::string_view copy_command = "MemcpyHtoD";

/// The next line that is neither empty nor a comment.
std::optional<std::string_view> next_command(LineReader& list) {
  while (const auto line = list.next()) {
    if (const std::string_view text = trimmed(*line); !text.empty() && !text.starts_with('#')) {
      return text;
    }
  }
  return std::nullopt;
}

bool is_kernel_file(const fs::path& path) {
  LineReader file{path};
  return next_command(file).value_or("").starts_with('-');
}

std::pair<TraceAddr, Bytes> range_of_copy(std::string_view command, const LineReader& list) {
  const std::size_t first = command.find(',');
  const std::size_t last = command.rfind(',');
  if (first != last && trimmed(command.substr(0, first)) == copy_command) {
    const auto address =
        to_integer<Count>(trimmed(command.substr(first + 1, last - first - 1)), 16);
    const auto size = to_integer<Count>(trimmed(command.substr(last + 1)));
    if (address && size) {
      return {TraceAddr{*address}, Bytes{*size}};
    }
  }
  list.refuse("expected MemcpyHtoD,0xADDRESS,BYTES, and found " + excerpt(command));
}

/// Nothing if the file is missing. It may have been compressed since the list was written.
std::optional<fs::path> file_of_kernel(std::string_view command, const LineReader& list) {
  for (const char* suffix : {"", ".xz"}) {
    const fs::path path = list.path().parent_path() / (std::string{command} + suffix);
    if (std::error_code ignored; fs::exists(path, ignored)) {
      return path.lexically_normal();
    }
  }
  if (command.find(".trace") == std::string_view::npos) {
    list.refuse("expected MemcpyHtoD,0xADDRESS,BYTES or the name of a kernel's file, and found " +
                excerpt(command));
  }
  return std::nullopt;
}

class AccelSim : public Workload {
public:
  explicit AccelSim(const Config& config)
      : path_(config[trace].text), partial_(config[partial]), trace_(config[preload]) {
    if (path_.empty()) {
      config.refuse(trace.key(), "accelsim needs the name of a kernel list or of a kernel's file");
    }
    BlockRounds rounds{config[operations_per_instruction], config[accesses_in_flight]};
    if (is_kernel_file(path_)) {
      record_kernel(path_, partial_, rounds, trace_, counts_);
    } else {
      check_list();
      record_list(rounds);
    }
    if (trace_.blocks() == 0) {
      throw InputError(path_.string() + ": the trace has no whole thread block to replay");
    }
  }

  void run(Runtime& runtime, Verifier& /*verifier*/) override {
    runtime.depends_on({path_});
    for (const fs::path& file : kernel_files_) {
      runtime.depends_on({file});
    }
    report_counts(runtime);
    trace_.replay(runtime);
  }

private:
  /// Finds what is wrong with the list itself before gigabytes of kernels are read.
  void check_list() {
    LineReader list{path_};
    Count kernels = 0;
    std::pair<Count, std::string> first_missing;
    while (const auto command = next_command(list)) {
      if (command->starts_with(copy_command)) {
        range_of_copy(*command, list);
      } else if (++kernels; !file_of_kernel(*command, list) && missing_kernels_++ == 0) {
        first_missing = {list.number(), excerpt(*command)};
      }
    }
    if (missing_kernels_ > 0 && !partial_) {
      list.refuse_at(first_missing.first,
                     fmt::format("there is no file {} beside the list ({} of its {} kernels are "
                                 "missing); {}",
                                 first_missing.second, missing_kernels_, kernels, partial_hint));
    }
  }

  void record_list(BlockRounds& rounds) {
    LineReader list{path_};
    try {
      while (const auto command = next_command(list)) {
        if (command->starts_with(copy_command)) {
          const auto [first, size] = range_of_copy(*command, list);
          trace_.begin_host();
          trace_.access(AccessType::write, first, size);
          ++copies_;
        } else if (const std::optional<fs::path> file = file_of_kernel(*command, list)) {
          record_kernel(*file, partial_, rounds, trace_, counts_);
          kernel_files_.insert(*file);
        }
      }
    } catch (const LimitExceeded& limit) {
      list.refuse(limit.what());
    }
  }

  void report_counts(Runtime& runtime) const {
    runtime.report({"copies", copies_});
    runtime.report({"instructions", counts_.instructions});
    runtime.report({"loads", counts_.loads});
    runtime.report({"stores", counts_.stores});
    runtime.report({"atomics", counts_.atomics});
    runtime.report({"gpu_bytes", counts_.lane_bytes.value});
    runtime.report({"skipped_inactive", counts_.inactive});
    runtime.report({"skipped_shared", counts_.shared});
    runtime.report({"skipped_local", counts_.local});
    runtime.report({"skipped_constant", counts_.constant});
    runtime.report({"skipped_unknown", counts_.unknown});
    if (const auto& names = counts_.unknown_opcodes; !names.empty()) {
      runtime.report({"unknown_opcodes", join({names.begin(), names.end()})});
    }
    runtime.report({"missing_kernels", missing_kernels_});
    runtime.report({"missing_thread_blocks", counts_.missing_blocks});
  }

  fs::path path_;
  bool partial_;
  AccessTrace trace_;
  std::set<fs::path> kernel_files_;
  InstructionCounts counts_;
  Count copies_ = 0;
  Count missing_kernels_ = 0;
};

const Registered accelsim_registered = workload_seam.add<AccelSim>(
    model, "Replays the global memory accesses of an Accel-Sim trace on managed memory.");

} // namespace
} // namespace laegis::traces::accelsim
