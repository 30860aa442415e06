#pragma once

#include "firmware/runtime/workload.h"
#include "models/sim/outcome.h"
#include "platform/system/system.h"

namespace laegis {

class DriverChecks;

/// Where tenants wait, so that their measured work begins together.
struct StartLine {
  Count missing = 0;
  WaitQueue waiters{};
};

/// A TD's first thread: it attests its GPUs, loads the driver and runs the workload.
class Application {
public:
  struct Parts {
    unsigned index;
    const System::Tenant& tenant;
    Workload& workload;
    DriverChecks* checks;     // may be null
    Application* predecessor; // null unless it must wait for another's GPUs
    StartLine& start_line;
    std::function<void()> on_finish;
  };

  explicit Application(Parts parts);

  bool finished() const { return finished_; }
  /// A mismatch in its output, if it has finished.
  std::optional<Failure> mismatch() const;
  TenantOutcome outcome();
  void unload();

private:
  void run();
  void take_over_gpus();
  void attest();
  void run_workload();
  void wait_at_start_line();
  void warn_of_idle_gpus(Count used) const;

  Parts parts_;
  std::vector<Machine> gpus_;
  std::unique_ptr<Driver> driver_;
  std::optional<Runtime> runtime_;
  std::optional<Verifier> verifier_;
  bool finished_ = false;
  WaitQueue ended_;
};

} // namespace laegis
