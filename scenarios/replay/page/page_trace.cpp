#include "firmware/runtime/workload.h"
#include "models/base/util/text.h"
#include "scenarios/replay/common/access_trace.h"
#include "scenarios/replay/page/page_rows.h"

namespace laegis::traces {
namespace {

const Model page_trace = workload_seam.model("page-trace");
const Param<Path> page_trace_file{page_trace, "workload.trace", "A CSV file of accesses."};
const Param<bool> preload{
    page_trace, "workload.preload", true,
    "Pages that the GPU reads before anything touches them start on the CPU, and not as zeros."};

/// The most that one thread block has in flight.
constexpr Bytes piece_size = 64_KiB;

class PageTrace : public Workload {
public:
  explicit PageTrace(const Config& config)
      : path_(config[page_trace_file]), trace_(config[preload]) {
    if (path_.text.empty()) {
      config.refuse(page_trace_file.key(), "page-trace needs the name of a CSV file");
    }
    PageRows rows{path_.text};
    ignored_columns_ = join(rows.ignored_columns());
    try {
      for (; rows.next(); ++rows_) {
        rows.row().on_gpu ? record_on_gpu(rows) : record_on_cpu(rows.row());
      }
    } catch (const LimitExceeded& limit) {
      rows.refuse(limit.what());
    }
    if (trace_.blocks() == 0) {
      rows.refuse("the trace ends without a row for the GPU, so there is nothing to measure");
    }
  }

  void run(Runtime& runtime, Verifier& /*verifier*/) override {
    runtime.depends_on(path_);
    runtime.report({"rows", rows_});
    if (!ignored_columns_.empty()) {
      runtime.report({"ignored_columns", ignored_columns_});
    }
    runtime.report({"gpu_bytes", gpu_bytes_.value});
    trace_.replay(runtime);
  }

private:
  struct OpenKernel {
    std::string name;
    Count threads;
    std::optional<Count> highest_block{};
    bool in_highest_block = false;
  };

  void record_on_cpu(const PageRow& row) {
    kernel_.reset();
    trace_.begin_host();
    trace_.pause(row.compute);
    if (row.size > 0_B) {
      trace_.access(row.type, row.address, row.size);
    }
  }

  void record_on_gpu(const PageRows& rows) {
    const PageRow& row = rows.row();
    enter_kernel(rows);
    enter_block(rows);
    trace_.pause(row.compute);
    for (Bytes done; done < row.size; done += piece_size) {
      if (done > 0_B && row.block) {
        trace_.wait();
      } else if (done > 0_B) {
        trace_.begin_block();
        trace_.pause(row.compute);
      }
      trace_.access(row.type, row.address + done, std::min(piece_size, row.size - done));
    }
    gpu_bytes_ += row.size;
  }

  void enter_kernel(const PageRows& rows) {
    const PageRow& row = rows.row();
    if (!kernel_ || kernel_->name != row.kernel) {
      kernel_ = {std::string{row.kernel}, row.threads.value_or(PageRow::usual_threads)};
      trace_.begin_kernel(row.kernel.empty() ? "kernel" : row.kernel, kernel_->threads);
    } else if (row.threads && row.threads != kernel_->threads) {
      rows.refuse("the kernel began with blocks of " + std::to_string(kernel_->threads) +
                  " threads, and this row has " + std::to_string(*row.threads));
    }
  }

  void enter_block(const PageRows& rows) {
    const std::optional<Count> block = rows.row().block;
    if (kernel_->in_highest_block && block == kernel_->highest_block) {
      trace_.wait();
      return;
    }
    if (block && block <= kernel_->highest_block) {
      rows.refuse("block " + std::to_string(*block) +
                  " is out of order: sort each kernel's rows by block, and give each launch a "
                  "`kernel` that differs from the one before");
    }
    trace_.begin_block();
    kernel_->in_highest_block = block.has_value();
    kernel_->highest_block = block ? block : kernel_->highest_block;
  }

  Path path_;
  AccessTrace trace_;
  std::optional<OpenKernel> kernel_;
  std::string ignored_columns_;
  Count rows_ = 0;
  Bytes gpu_bytes_;
};

const Registered page_trace_registered = workload_seam.add<PageTrace>(
    page_trace, "Replays a CSV file of CPU and GPU accesses on managed memory.");

} // namespace
} // namespace laegis::traces
