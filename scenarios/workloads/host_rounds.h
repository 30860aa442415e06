#pragma once

#include "firmware/runtime/workload.h"

namespace laegis::workloads {

/// What a host workload moves at a time: one line of the CPU's cache.
using Line = std::array<std::uint64_t, 8>;

/// Declares how often a workload of the CPU's repeats its work.
class Rounds {
public:
  explicit Rounds(Model workload)
      : rounds_(workload, "workload.rounds", "8", {"1", "1000000"},
                "Measured rounds. One more comes first, to warm the caches.") {}

  /// With the first.
  Count in_all(const Config& config) const { return 1 + config[rounds_]; }

private:
  Param<Count> rounds_;
};

inline void run_rounds(Runtime& runtime, Count rounds, const std::function<void(Count)>& round) {
  round(0);
  runtime.measure_on_host([&] {
    for (Count number = 1; number < rounds; ++number) {
      round(number);
    }
  });
}

/// One load of the application's. In timing mode, payload reads as anything.
template <class T>
T load(Runtime& runtime, const Array<T>& array, Count index) {
  T element{};
  runtime.read(array, index, {&element, 1});
  return element;
}

template <class T>
void store(Runtime& runtime, const Array<T>& array, Count index, const T& element) {
  runtime.write(array, index, {&element, 1});
}

inline Line random_line(const RandomStream& values, Count index) {
  Line line{};
  for (Count i = 0; i < line.size(); ++i) {
    line[i] = values.word(index * line.size() + i);
  }
  return line;
}

} // namespace laegis::workloads
