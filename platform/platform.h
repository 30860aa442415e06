#pragma once

#include "models/abi/context.h"
#include "models/base/errors.h"
#include "models/tlm/sockets.h"

namespace laegis {

/// A scenario's whole machine, for an `sc_main` of your own: build it, bind your modules to its
/// ports, and run it. SystemC elaborates once, so a process has at most one.
class Platform {
public:
  struct Result {
    Status status;
    std::string message; // empty if the status is ok
    Time time;           // of the measured region
    std::string json;    // as `laegis run --json` writes it
  };

  /// Takes what `laegis run` does: a file, a shipped name or nothing, and each `--set`.
  /// Throws an InputError if they are wrong.
  explicit Platform(const std::string& scenario = "", const std::vector<std::string>& sets = {});
  ~Platform();

  /// The configuration, the counters and the probes.
  Context& context();
  /// Any number of initiators may bind to each of these. The second is the GPU's end of the link,
  /// and takes host addresses.
  TargetPort& hbm();
  TargetPort& host();

  /// Runs the workload to its end, whatever other threads still have to do.
  Result run();

private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

} // namespace laegis
