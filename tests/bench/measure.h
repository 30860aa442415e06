#pragma once

#include "models/base/util/units.h"

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace laegis::bench {

using Seconds = std::chrono::duration<double>;

/// What a whole process took, and what its result says if it was a run.
struct Sample {
  Seconds wall;
  Seconds cpu;
  Bytes peak_memory;
  Seconds simulated{};
  std::map<std::string, Count> counters{};
  std::string output_sha256{};
};

using Job = std::function<Sample()>;

/// `body`, in a process of its own. It returns the hash of its output.
Job native(std::function<std::string()> body);

/// `laegis run` with these `--set`s, which must end ok and, with real data, verified.
Job program(const std::vector<std::string>& sets, bool traced = false);

/// Any command of another `laegis`, or of ours if `executable` is empty. OUT in it stands for a
/// fresh folder.
Job command(const std::string& executable, const std::vector<std::string>& arguments);

/// The mean of several turns. A short job would otherwise find quiet moments that a long one
/// cannot.
Job mean_of(int turns, Job job);

void build_cuda(const std::string& source, const std::string& program);

/// Takes the jobs in turn, `rounds` times, and returns each one's fastest sample: whatever
/// else the machine is doing only ever adds time.
std::vector<Sample> fastest(const std::vector<Job>& jobs, int rounds);

} // namespace laegis::bench
