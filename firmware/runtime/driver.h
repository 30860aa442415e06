#pragma once

#include "firmware/runtime/machine.h"
#include "firmware/runtime/streams.h"
#include "models/base/config/seam.h"

namespace laegis {

enum class Processor : std::uint8_t { cpu, gpu };

enum class Advice : std::uint8_t {
  read_mostly, // reads duplicate a page, and a write collapses the copies
  not_read_mostly,
  prefer_cpu, // the first touch from there brings in the whole block
  prefer_gpu,
  no_preference,
  not_confidential // of blocks that nobody has touched: they may lie and travel in clear
};

/// What a driver of several GPUs adds.
class GpuGroup {
public:
  virtual ~GpuGroup() = default;

  /// Later calls mean this GPU, wherever they speak of device memory, the default stream or the
  /// GPU.
  virtual void select(unsigned gpu) = 0;
  virtual bool has_link() const = 0;
  /// The selected GPU's kernels may then use the peer's device memory, and copies between the two
  /// take the link.
  virtual void enable_peer(unsigned peer) = 0;
};

/// What the runtime asks of a driver. It is built and called on the application's thread. It is
/// destroyed once the machine has stopped, and may then only release its memory.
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

  /// Hints never change what a program computes, so a driver may ignore them.
  virtual void advise(VirtAddr /*first*/, Bytes /*size*/, Advice /*advice*/) {}
  /// Later launches, and `synchronize`, wait for the pages.
  virtual void prefetch(VirtAddr /*first*/, Bytes /*size*/, Processor /*destination*/) {}

  /// Null if the driver has no explicit path. Its default stream is the one that `launch` uses,
  /// and `synchronize` waits for all its streams.
  virtual Streams* streams() { return nullptr; }

  /// Called once, just before the measured region starts.
  virtual void prepare() {}

  /// Null if it drives only the first GPU. If not, `synchronize` waits for them all.
  virtual GpuGroup* group() { return nullptr; }
};

inline const Seam<Driver, Machine> driver_seam{every_model, "driver", "uvm", "The whole driver."};

} // namespace laegis
