#pragma once

#include "firmware/runtime/machine.h"
#include "models/base/config/seam.h"

namespace laegis::uvm {

/// Owns the parameters and the seams of this driver.
inline constexpr Model driver_model{"driver", "uvm"};

/// Guards the VA blocks and the copy channels. Helpers do not take it: they pass over a block
/// that is `held`.
class Lock {
public:
  explicit Lock(Hal& hal) : hal_(hal) {}

  void lock() {
    hal_.wait_until(waiters_, WaitMode::sleep, "the address space's lock",
                    [this] { return !held_; });
    held_ = true;
  }
  /// Not a destructor's job: it may change threads, and after a failure nothing runs again.
  void unlock() {
    hal_.synchronize();
    held_ = false;
    hal_.wake(waiters_);
  }

private:
  Hal& hal_;
  WaitQueue waiters_;
  bool held_ = false;
};

} // namespace laegis::uvm
