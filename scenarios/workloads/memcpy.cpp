#include "firmware/runtime/workload.h"

namespace laegis::workloads {
namespace {

const Model memcpy_model = workload_seam.model("memcpy");
const Param<Bytes> size{memcpy_model, "workload.size", "16MiB", {"1B", "64GiB"}, "Bytes to copy."};
const Choice direction{
    memcpy_model, "workload.direction", {"h2d", "d2h"}, "To the GPU, or from it."};
const Choice memory{
    memcpy_model, "workload.memory", {"pinned", "pageable"}, "The kind of host memory."};

class Memcpy : public Workload {
public:
  explicit Memcpy(const Config& config)
      : size_(config[size].value), upload_(config[direction] == "h2d"),
        residence_(config[memory] == "pinned" ? Residence::pinned : Residence::pageable) {}

  /// The bytes make a round trip, so that they can be checked, and one leg of it is measured.
  void run(Runtime& runtime, Verifier& verifier) override {
    const auto source = runtime.allocate<std::uint8_t>(residence_, size_);
    const auto device = runtime.allocate<std::uint8_t>(Residence::device, size_);
    const auto destination = runtime.allocate<std::uint8_t>(residence_, size_);
    const RandomStream bytes = runtime.random("bytes");
    const auto byte = [&](Count i) {
      return static_cast<std::uint8_t>(bytes.word(i / 8) >> (8 * (i % 8)));
    };
    runtime.fill(source, byte);

    runtime.measure(upload_);
    runtime.copy(device, source);
    runtime.measure(!upload_);
    runtime.copy(destination, device);

    verifier.check("destination", destination, byte);
  }

private:
  Count size_;
  bool upload_;
  Residence residence_;
};

const Registered registered =
    workload_seam.add<Memcpy>(memcpy_model, "One blocking copy between host and device memory.");

} // namespace
} // namespace laegis::workloads
