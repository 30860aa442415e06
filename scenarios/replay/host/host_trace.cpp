#include "firmware/runtime/workload.h"
#include "scenarios/replay/host/host_checked_memory.h"
#include "scenarios/replay/host/host_requests.h"

#include <fmt/format.h>

namespace laegis::traces {
namespace {

const Model host_trace = workload_seam.model("host-trace");
const Param<Path> host_trace_file{host_trace, "workload.trace",
                                  "A CPU's memory trace, in the format of DRAMSys or Ramulator."};
const Param<Frequency> trace_clock{
    host_trace,
    "workload.clock",
    "1GHz",
    {"1MHz", "100GHz"},
    "The clock of the trace's cycles and bubbles, which neither format records. Assumed."};
const Param<bool> unsorted{
    host_trace, "workload.unsorted", false,
    "Do not warn of absolute cycles that run backwards. Such a request starts at once."};

/// Of the loads, or of the stores.
struct Totals {
  Count requests = 0;
  Bytes bytes;
  Time time{};

  void report(Runtime& runtime, const std::string& kind) const {
    runtime.report({kind + "s", requests});
    runtime.report({kind + "_bytes", bytes.value});
    if (requests > 0) {
      const std::chrono::duration<double, std::nano> sum = time;
      runtime.report({"ns_per_" + kind, sum.count() / static_cast<double>(requests)});
    }
  }
};

class HostTrace : public Workload {
public:
  explicit HostTrace(const Config& config)
      : path_(config[host_trace_file]), clock_(config[trace_clock]), unsorted_(config[unsorted]) {
    if (path_.text.empty()) {
      config.refuse(host_trace_file.key(),
                    "host-trace needs the name of a DRAMSys or Ramulator trace");
    }
    HostRequests requests{path_.text, clock_};
    try {
      for (; const auto request = requests.next(); ++surveyed_) {
        // Every page counts as an input, so that all are filled and no store faults either.
        footprint_.touch(request->address, request->size, true);
      }
    } catch (const LimitExceeded& limit) {
      requests.refuse(limit.what());
    }
    format_ = requests.format_name();
    restarts_ = requests.restarts();
  }

  void run(Runtime& runtime, Verifier& verifier) override {
    runtime.depends_on(path_);
    warn_of_restarts(runtime);
    runtime.report({"format", format_});
    runtime.report({"touched_pages", footprint_.touched_pages()});
    runtime.report({"footprint_bytes", (block_size * footprint_.blocks()).value});
    runtime.report({"allocations", footprint_.allocate(runtime)});
    CheckedMemory memory{runtime, verifier, footprint_};
    runtime.measure_on_host([&] { replay(runtime, memory); });
    memory.check_every_page();
    loads_.report(runtime, "load");
    stores_.report(runtime, "store");
    runtime.report({"idle_ns", whole_ns(idle_)});
  }

private:
  void warn_of_restarts(Runtime& runtime) const {
    if (restarts_.count > 0 && !unsorted_) {
      runtime.machine().context.warnings.add(fmt::format(
          "the trace's cycles run backwards at line {} ({} in all), and late requests start at "
          "once, as in DRAMSys; name the file .rstl if its cycles are relative, or set "
          "workload.unsorted=true if this is meant",
          restarts_.first_line,
          restarts_.count == 1 ? "once" : fmt::format("{} times", restarts_.count)));
    }
  }

  void replay(Runtime& runtime, CheckedMemory& memory) {
    constexpr std::string_view changed = "the file changed while it was replayed";
    HostRequests requests{path_.text, clock_};
    const Time start = runtime.now();
    while (const auto request = requests.next()) {
      const Time wait = std::max(request->gap, start + request->earliest - runtime.now());
      runtime.work(wait);
      idle_ += wait;
      try {
        issue(runtime, memory, *request, requests.line());
      } catch (const std::out_of_range&) { // of the footprint
        requests.refuse(changed);
      }
    }
    if (loads_.requests + stores_.requests != surveyed_) {
      requests.refuse(changed);
    }
  }

  void issue(Runtime& runtime, CheckedMemory& memory, const HostRequest& request, Count line) {
    const Time start = runtime.now();
    if (!request.is_store) {
      memory.load(request.address, request.size, line);
    } else if (request.data.empty()) {
      memory.store_seeded(request.address, request.size);
    } else {
      memory.store(request.address, request.data);
    }
    Totals& totals = request.is_store ? stores_ : loads_;
    ++totals.requests;
    totals.bytes += request.size;
    totals.time += runtime.now() - start;
  }

  Path path_;
  Frequency clock_;
  bool unsorted_;
  Restarts restarts_;
  Footprint footprint_;
  std::string format_;
  Count surveyed_ = 0;
  Totals loads_;
  Totals stores_;
  Time idle_{};
};

const Registered host_trace_registered = workload_seam.add<HostTrace>(
    host_trace, "Replays a DRAMSys or Ramulator trace as the CPU's loads and stores.");

} // namespace
} // namespace laegis::traces
