#pragma once

#include "models/base/util/errors.h"

namespace laegis {

/// A memory that releases data before it has checked it.
class DeferredChecks {
public:
  virtual ~DeferredChecks() = default;

  /// Makes the checks that are still due when the run ends, and returns the first that fails.
  virtual std::optional<Failure> finish_checks() = 0;
};

} // namespace laegis
