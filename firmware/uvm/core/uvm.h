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
  /// A fair one goes to those who wait in turn. Any other may be taken again before they wake.
  explicit Lock(Hal& hal, bool is_fair = false) : hal_(hal), is_fair_(is_fair) {}

  void lock() {
    if (is_fair_) {
      hal_.synchronize();
    }
    const Count turn = asked_++;
    hal_.wait_until(waiters_, WaitMode::sleep, "the address space's lock",
                    [&] { return !held_ && (!is_fair_ || served_ == turn); });
    ++served_;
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
  bool is_fair_;
  WaitQueue waiters_;
  bool held_ = false;
  Count asked_ = 0;
  Count served_ = 0;
};

} // namespace laegis::uvm
