#pragma once

#include "firmware/runtime/runtime.h"

namespace laegis {

/// Takes up to `duration` off the work that the calling thread does while this lives.
class Waiver {
public:
  Waiver(Hal& hal, Time duration) : hal_(hal), outer_(hal.waive(duration)) {
    if (outer_ > duration) {
      hal.waive(outer_);
    }
  }
  Waiver(const Waiver&) = delete;
  Waiver& operator=(const Waiver&) = delete;
  ~Waiver() { hal_.waive(outer_); }

private:
  Hal& hal_;
  Time outer_;
};

/// For what stands in for state that a real program would already have.
class Untimed : Waiver {
public:
  explicit Untimed(const Runtime& runtime) : Waiver(runtime.machine().hal, Time::max()) {}
};

} // namespace laegis
