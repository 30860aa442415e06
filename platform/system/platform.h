#pragma once

#include "models/base/util/errors.h"
#include "models/sim/context.h"
#include "models/tlm/sockets.h"

namespace laegis {

/// A scenario's whole machine, for an `sc_main` of your own: build it, bind your modules to its
/// ports, and run it. SystemC elaborates once, so a second Platform in a process, or a second run,
/// throws std::logic_error.
class Platform {
public:
  struct Result {
    Status status;
    std::string message; // what went wrong, if anything did
    Time time;           // of the measured region
    std::string json;    // as `laegis run --json` writes it
  };

  /// Takes what `laegis run` does: a file, a shipped name or nothing, and each `--set`. Throws an
  /// InputError if they are wrong. It sets TLM's global quantum, and needs a resolution of 1 ps.
  explicit Platform(const std::string& scenario = "", const std::vector<std::string>& sets = {});
  ~Platform();

  /// The configuration, the probes, and after the run `region.counters()`.
  Context& context();

  /// Any number of initiators may bind to each of these. The second is the GPU's end of the link,
  /// and takes host addresses.
  TargetPort& hbm();
  TargetPort& host();

  /// Runs the workload to its end, whatever other threads still have to do; an earlier `sc_stop`
  /// is a stall. What your listeners throw comes out of here as it is, and what your SystemC
  /// processes throw comes out as an `sc_report`.
  Result run();

private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

} // namespace laegis
