#pragma once

#include "firmware/runtime/runtime.h"

namespace laegis {

/// For as long as it lives, the application's own work takes no time.
class Untimed {
public:
  explicit Untimed(const Runtime& runtime) : hal_(runtime.machine().hal) { hal_.set_untimed(true); }
  Untimed(const Untimed&) = delete;
  Untimed& operator=(const Untimed&) = delete;
  ~Untimed() { hal_.set_untimed(false); }

private:
  Hal& hal_;
};

} // namespace laegis
