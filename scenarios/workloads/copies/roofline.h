#pragma once

#include "firmware/runtime/workload.h"
#include "scenarios/workloads/common/timed_kernel.h"

namespace laegis::workloads {

/// What one kernel of a neural network would do.
struct Operation {
  std::string name;
  Count flops;
  Bytes traffic;  // with the GPU's memory
  Bytes shared{}; // of its output, which each of several GPUs must send to every other
};

/// Launches operations as a framework would, as kernels that compute nothing. Each takes a fixed
/// time, and the longer of its arithmetic and its traffic.
class Roofline {
public:
  /// Each workload that uses it declares these for itself.
  struct Parameters {
    explicit Parameters(Model workload)
        : teraflops(workload, "workload.teraflops", "400", {"1", "100000"},
                    "Sustained 16-bit arithmetic; 32-bit runs at half. Assumed: half of an H100 "
                    "NVL's peak."),
          memory_rate(workload, "workload.memory_rate", "3TB/s", {"1GB/s", "100TB/s"},
                      "Sustained memory traffic. Assumed: three quarters of an H100 NVL's peak."),
          kernel_floor(workload, "workload.kernel_floor", "2us", {"0ns", "1s"},
                       "What every kernel takes besides. Assumed."),
          dispatch(workload, "workload.dispatch", "10us", {"0ns", "1s"},
                   "The framework's host time before each launch. Assumed.") {}

    Param<Count> teraflops;
    Param<Rate> memory_rate;
    Param<Time> kernel_floor;
    Param<Time> dispatch;
  };

  /// `operand` is the size of a number in the arithmetic: two bytes or four.
  Roofline(const Config& config, const Parameters& parameters, Bytes operand)
      : flops_per_second_(config[parameters.teraflops] * 1'000'000'000'000 / (operand / 2_B)),
        memory_rate_(config[parameters.memory_rate]), floor_(config[parameters.kernel_floor]),
        dispatch_(config[parameters.dispatch]) {}

  void launch_each(Runtime& runtime, std::span<const Operation> operations) const {
    for (const Operation& operation : operations) {
      runtime.work(dispatch_);
      runtime.launch(timed_kernel(operation.name, time_of(operation)));
    }
  }

  /// One launch for them all.
  void launch_graph(Runtime& runtime, std::span<const Operation> operations) const {
    Time total{};
    for (const Operation& operation : operations) {
      total += time_of(operation);
    }
    runtime.work(dispatch_);
    runtime.launch(timed_kernel("graph", total));
  }

  static void report(Runtime& runtime, std::span<const Operation> operations) {
    Count flops = 0;
    Bytes traffic;
    for (const Operation& operation : operations) {
      flops += operation.flops;
      traffic += operation.traffic;
    }
    runtime.report({"kernels", Count{operations.size()}});
    runtime.report({"flops", flops});
    runtime.report({"kernel_bytes", traffic.value});
  }

  Time dispatch() const { return dispatch_; }
  Time time_of(const Operation& operation) const {
    return floor_ +
           std::max(time_for(operation.flops, flops_per_second_), operation.traffic / memory_rate_);
  }

private:
  Count flops_per_second_;
  Rate memory_rate_;
  Time floor_;
  Time dispatch_;
};

} // namespace laegis::workloads
