#include "firmware/runtime/workload.h"
#include "scenarios/workloads/common/timed_kernel.h"
#include "scenarios/workloads/copies/round_trip.h"

namespace laegis::workloads::overlap {
namespace {

const Model overlap = workload_seam.model("overlap");
const Param<Bytes> size{
    overlap, "workload.size", "16MiB", {"1KiB", "64GiB"}, "Pinned bytes, over all the streams."};
const Param<Time> kernel_time{
    overlap, "workload.kernel_time", "1ms", {"0ns", "1000s"}, "Time of each stream's kernel."};
const Param<Count> streams{
    overlap, "workload.streams", "4", {"1", "1024"}, "Streams, and so kernels."};
const Param<bool> sequential{overlap, "workload.sequential", false,
                             "One blocking copy each way, and the kernels in one stream."};
const Param<Count> blocks{
    overlap,
    "workload.blocks",
    "132",
    {"1", "1000000"},
    "Blocks of 1024 threads in a kernel. 132 take half of an H100, so two kernels run at once."};

/// Listing 2 of Yang, Sonji and Jog (ISPASS 2025).
class Overlap : public Workload {
public:
  explicit Overlap(const Config& config)
      : size_(config[size]), streams_(config[streams]), sequential_(config[sequential]),
        kernel_(timed_kernel("sleep", config[kernel_time], config[blocks], 1024)) {}

  void run(Runtime& runtime, Verifier& verifier) override {
    const RoundTrip trip{runtime, "bytes", MemoryKind::pinned, size_};
    trip.write_source();

    runtime.measure(false);
    runtime.launch(timed_kernel(kernel_.name, Time{})); // loads the module
    runtime.measure(true);
    sequential_ ? one_after_another(runtime, trip) : in_streams(runtime, trip);
    runtime.synchronize();

    trip.check_destination(verifier);
  }

private:
  void one_after_another(Runtime& runtime, const RoundTrip& trip) const {
    trip.upload();
    for (Count i = 0; i < streams_; ++i) {
      runtime.launch(kernel_);
    }
    trip.download();
  }

  void in_streams(Runtime& runtime, const RoundTrip& trip) const {
    std::vector<Stream> stream(streams_);
    std::ranges::generate(stream, [&] { return runtime.create_stream(); });
    for (Count i = 0; i < streams_; ++i) {
      runtime.copy_async(share(trip.device, i), share(trip.source, i), stream[i]);
    }
    for (Count i = 0; i < streams_; ++i) {
      runtime.launch(kernel_, stream[i]);
    }
    for (Count i = 0; i < streams_; ++i) {
      runtime.copy_async(share(trip.destination, i), share(trip.device, i), stream[i]);
    }
  }

  Array<std::uint8_t> share(const Array<std::uint8_t>& whole, Count stream) const {
    const Count first = whole.size * stream / streams_;
    return whole.part(first, whole.size * (stream + 1) / streams_ - first);
  }

  Bytes size_;
  Count streams_;
  bool sequential_;
  Kernel kernel_;
};

const Registered registered = workload_seam.add<Overlap>(
    overlap, "Each stream uploads its share, runs a kernel that only sleeps, and downloads it.");

} // namespace
} // namespace laegis::workloads::overlap
