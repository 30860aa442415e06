#include "firmware/runtime/workload.h"
#include "scenarios/workloads/common/timed_kernel.h"

namespace laegis::workloads::fusion {
namespace {

const Model fusion = workload_seam.model("fusion");
const Param<Time> kernel_time{
    fusion, "workload.kernel_time", "4ms", {"0ns", "1000s"}, "Time of all the kernels together."};
const Param<Count> launches{
    fusion, "workload.launches", "128", {"1", "10000000"}, "Launches that share it equally."};

class Fusion : public Workload {
public:
  explicit Fusion(const Config& config)
      : launches_(config[launches]),
        each_(config[kernel_time] / static_cast<Time::rep>(launches_)) {}

  void run(Runtime& runtime, Verifier& /*verifier*/) override {
    runtime.allocate<std::uint8_t>(MemoryKind::device, 1); // creates the context, unmeasured
    for (Count i = 0; i < launches_; ++i) {
      runtime.launch(timed_kernel("sleep", each_));
    }
    runtime.synchronize();
  }

private:
  Count launches_;
  Time each_;
};

const Registered registered = workload_seam.add<Fusion>(
    fusion, "A fixed kernel time, split over launches of a kernel that only sleeps.");

} // namespace
} // namespace laegis::workloads::fusion
