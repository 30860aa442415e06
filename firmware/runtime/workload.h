#pragma once

#include "firmware/runtime/verifier.h"

namespace laegis {

/// The application. It knows neither the scheme nor the hardware.
class Workload {
public:
  virtual ~Workload() = default;
  virtual void run(Runtime& runtime, Verifier& verifier) = 0;

  /// For a workload that must know what its calls would cost without confidential computing.
  /// If this is true, another instance first runs `rehearse` on the same machine with that off,
  /// and this one is given the numbers that it returns.
  virtual bool needs_rehearsal() const { return false; }
  virtual std::vector<Count> rehearse(Runtime& /*runtime*/) { return {}; }
  virtual void learn(const std::vector<Count>& /*rehearsed*/) {}
};

inline const Seam<Workload, const Config&> workload_seam{every_model, "workload", "2dconv",
                                                         "The application."};

} // namespace laegis
