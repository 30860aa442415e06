#pragma once

#include "firmware/runtime/workload.h"
#include "scenarios/workloads/host/host_cores.h"

namespace laegis::workloads {

/// What a host workload moves at a time: one line of the CPU's cache.
using Line = std::array<std::uint64_t, 8>;

/// Declares how often a workload of the CPU's repeats its work, and on what.
class Rounds {
public:
  explicit Rounds(Model workload)
      : rounds_(workload, "workload.rounds", "8", {"1", "1000000"},
                "Measured rounds. One more comes first, to warm the caches."),
        cores_(workload, "workload.cores", "1", {"1", "64"},
               "Cores that share each round, besides the cpu.cores that threads run on."),
        window_(workload, "workload.window", "32", {"1", "1024"},
                "Loads and stores that a core may have under way. At 1 it is in order. Assumed.") {}

  /// With the first.
  Count in_all(const Config& config) const { return 1 + config[rounds_]; }
  HostCores cores(const Config& config) const { return {config[cores_], config[window_]}; }

private:
  Param<Count> rounds_;
  Param<Count> cores_;
  Param<Count> window_;
};

inline void run_rounds(Runtime& runtime, Count rounds, const std::function<void(Count)>& round) {
  round(0);
  runtime.measure_on_host([&] {
    for (Count number = 1; number < rounds; ++number) {
      round(number);
    }
  });
}

inline Line random_line(const RandomStream& values, Count index) {
  Line line{};
  for (Count i = 0; i < line.size(); ++i) {
    line[i] = values.word(index * line.size() + i);
  }
  return line;
}

} // namespace laegis::workloads
