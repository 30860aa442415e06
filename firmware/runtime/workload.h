#pragma once

#include "firmware/runtime/verifier.h"

namespace laegis {

/// The application. It knows neither the scheme nor the hardware.
class Workload {
public:
  virtual ~Workload() = default;
  virtual void run(Runtime& runtime, Verifier& verifier) = 0;
};

inline const Seam<Workload, const Config&> workload_seam{every_model, "workload", "2dconv",
                                                         "The application."};

} // namespace laegis
