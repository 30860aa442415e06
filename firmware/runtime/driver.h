#pragma once

#include "firmware/runtime/machine.h"
#include "models/base/seam.h"

namespace laegis {

/// What the runtime asks of a driver. It is built and called on the application's thread.
class Driver {
public:
  virtual ~Driver() = default;

  /// Managed memory, which reads as zeros.
  virtual VirtAddr allocate(Bytes size) = 0;
  virtual void free(VirtAddr base) = 0;

  /// The application's access failed. On return it is tried again.
  virtual void cpu_fault(VirtAddr address, AccessType access) = 0;

  /// Queues the kernel with this handle behind those launched before.
  virtual void launch(Count kernel) = 0;
  virtual void synchronize() = 0;

  /// Called once, just before the first launch and outside the measured region.
  virtual void prepare() {}
};

inline const Seam<Driver, Machine> driver_seam{every_model, "driver", "uvm", "The whole driver."};

} // namespace laegis
