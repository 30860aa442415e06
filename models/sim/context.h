#pragma once

#include "models/abi/kernel.h"
#include "models/base/config/config.h"
#include "models/base/stats/measured_region.h"
#include "models/base/util/random.h"
#include "models/sim/probes.h"
#include "models/sim/warnings.h"

#include <exception>

namespace laegis {

/// Something that a workload reports in the result's `figures`.
struct Figure {
  std::string name; // by convention a time is in nanoseconds, and its name ends in `_ns`
  std::variant<Count, double, std::string> value;
};

/// What a workload that is a program of its own has printed, and how it ended.
struct ProgramReport {
  std::optional<int> exit_status; // none if the run ended first
  std::string output;
};

/// What the parts of one run share besides their sockets, as one scope sees it. A model that is
/// given an instance's scope needs no change to be that instance.
class Context {
  // These come before the references into them.
  struct Local;
  struct Shared;
  std::shared_ptr<Local> local_;
  std::shared_ptr<Shared> shared_;

public:
  /// The whole run's.
  explicit Context(Config resolved);
  /// An instance's scope within `outer`, which must outlive it. The first instance of a kind has
  /// the counters, probes, keys and random streams of `outer` itself.
  Context(Context& outer, const Instance& instance);
  /// The same, but with these values of parameters.
  Context(Context& outer, const Instance& instance,
          const std::map<std::string, std::string>& values);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context();

  /// These three are the scope's. Its counters and events reach the outer scopes too.
  const Config config;
  Stats& stats;
  Probes& probes;

  Breakdown& breakdown;
  MeasuredRegion& region;
  KernelTable& kernels;
  std::vector<Figure>& figures;
  std::optional<ProgramReport>& program;
  Warnings& warnings;
  /// The names of the interrupts that extensions have added, by vector.
  std::map<unsigned, std::string_view>& vector_names;
  /// The files that the workload has read, for the result's `inputs`.
  std::vector<Path>& inputs;

  /// Rises whenever the application or a kernel gets something done. The watchdog reads it.
  Count& progress;

  /// What ended the run early, if anything did.
  std::exception_ptr& error;

  /// Each adds who is waiting for what, when a run has stalled.
  std::vector<std::function<void(std::vector<std::string>&)>>& wait_reporters;

  bool real_data() const;

  /// Each name has a stream of its own in each scope, so one user's draws do not move another's.
  RandomStream random(std::string_view name) const;
  Key secret(std::string_view name) const;
  /// The same in every scope.
  Key common_secret(std::string_view name) const;
  RandomStream common_random(std::string_view name) const;
  Key session_secret() const { return secret("session"); }
  /// What enciphers host memory under a KeyID, and so the same in every scope. A GPU in the CPU's
  /// domain is given the TD's.
  Key memory_key(std::uint16_t key_id) const;

private:
  Context(Config resolved, std::shared_ptr<Local> local, std::shared_ptr<Shared> shared);
};

} // namespace laegis
