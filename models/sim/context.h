#pragma once

#include "models/abi/kernel.h"
#include "models/sim/probes.h"
#include "models/base/config/config.h"
#include "models/base/stats/measured_region.h"
#include "models/base/util/random.h"

#include <exception>

namespace laegis {

/// Something that a workload reports in the result's `figures`.
struct Figure {
  std::string name; // by convention a time is in nanoseconds, and its name ends in `_ns`
  std::variant<Count, double, std::string> value;
};

/// What the parts of one run share besides their sockets.
class Context {
public:
  explicit Context(Config resolved) : config(std::move(resolved)) {}

  const Config config;
  Stats stats;
  Breakdown breakdown;
  MeasuredRegion region{stats, breakdown};
  Probes probes;
  KernelTable kernels;
  std::vector<Figure> figures;
  /// The files that the workload has read, for the result's `inputs`.
  std::vector<Path> inputs;

  /// Rises whenever the application or a kernel gets something done. The watchdog reads it.
  Count progress = 0;

  /// What ended the run early, if anything did.
  std::exception_ptr error;

  /// Each adds who is waiting for what, when a run has stalled.
  std::vector<std::function<void(std::vector<std::string>&)>> wait_reporters;

  bool real_data() const;

  /// Each name has a stream of its own, so one user's draws do not move another's.
  RandomStream random(std::string_view name) const;
  Key secret(std::string_view name) const;
  Key session_secret() const { return secret("session"); }
  /// What enciphers host memory under a KeyID. A GPU in the CPU's domain is given the TD's.
  Key memory_key(std::uint16_t key_id) const { return secret("tme-mk " + std::to_string(key_id)); }
};

} // namespace laegis
