#include "firmware/runtime/workload.h"
#include "models/base/config/former_value.h"
#include "scenarios/workloads/copies/rate_figure.h"
#include "scenarios/workloads/copies/round_trip.h"

namespace laegis::workloads::memcpy {
namespace {

const Model memcpy_model = workload_seam.model("memcpy");
const Param<Bytes> size{memcpy_model, "workload.size", "16MiB", {"1B", "64GiB"}, "Bytes to copy."};
const Choice direction{
    memcpy_model, "workload.direction", {"h2d", "d2h"}, "To the GPU, or from it."};
const Choice memory{
    memcpy_model, "workload.memory", {"pinned", "pageable"}, "The kind of host memory."};
const Param<bool> repeated{
    memcpy_model, "workload.repeated", false,
    "Whether the same copy was made just before, as in a bandwidth test's loop."};
const FormerValue former_repeated{memcpy_model, "workload.repeated", "false"};

class Memcpy : public Workload {
public:
  explicit Memcpy(const Config& config)
      : size_(config[size]), upload_(config[direction] == "h2d"), repeated_(config[repeated]),
        residence_(config[memory] == "pinned" ? MemoryKind::pinned : MemoryKind::pageable) {}

  /// The bytes make a round trip, so that they can be checked, and one leg of it is measured.
  void run(Runtime& runtime, Verifier& verifier) override {
    const RoundTrip trip{runtime, "bytes", residence_, size_};
    trip.write_source();

    for (const bool upward : {true, false}) {
      const auto copy = [&] { upward ? trip.upload() : trip.download(); };
      runtime.measure(false);
      if (upward != upload_ || repeated_) {
        copy();
      }
      if (upward == upload_) {
        runtime.measure(true);
        runtime.await_other_tenants();
        const Time start = runtime.now();
        copy();
        runtime.report(
            rate_figure("gb", static_cast<double>(size_.value) / 1e9, runtime.now() - start));
      }
    }
    trip.check_destination(verifier);
  }

private:
  Bytes size_;
  bool upload_;
  bool repeated_;
  MemoryKind residence_;
};

const Registered registered =
    workload_seam.add<Memcpy>(memcpy_model, "One blocking copy between host and device memory.");

} // namespace
} // namespace laegis::workloads::memcpy
