#pragma once

#include "models/base/util/units.h"

namespace laegis {

/// Where an allocation lives. Only managed memory moves; the application copies the rest.
enum class MemoryKind : std::uint8_t { managed, device, pinned, pageable };
using Residence = MemoryKind; // its name in 0.1

/// A queue of launches and copies, which run in order. Streams do not wait for one another.
struct Stream {
  Count index = 0;  // 0 is the default stream of whichever GPU is selected
  unsigned gpu = 0; // of any other stream
};

/// A point in a stream. What its fields mean is up to the driver.
struct Event {
  Count queue = 0;
  Count position = 0;
  unsigned gpu = 0;
};

/// The explicit path of a driver. A stream exists from its first use.
class Streams {
public:
  virtual ~Streams() = default;

  /// Memory that reads as zeros and never moves. `Driver::free` releases it.
  virtual VirtAddr allocate(Bytes size, MemoryKind memory_kind) = 0;

  /// Queues a copy between host and device memory, or between two GPUs'. It may also wait for it,
  /// as CUDA's may.
  virtual void copy(VirtAddr to, VirtAddr from, Bytes size, Stream stream) = 0;
  virtual void launch(Count kernel, Stream stream) = 0;

  virtual Event record(Stream stream) = 0;
  /// Holds up the stream's later work until the event.
  virtual void follow(Stream stream, Event event) = 0;
  /// Holds it up until the pages that have been prefetched so far have moved.
  virtual void follow_prefetches(Stream stream) { follow(stream, record(Stream{})); }
  virtual void wait(Event event) = 0;
  virtual void wait(Stream stream) = 0;
  /// Whether all that was queued is complete.
  virtual bool idle() = 0;

  /// Whatever was sealed ahead from this host memory is out of date, and it is not cached.
  virtual void forget_contents(VirtAddr first, Bytes size) = 0;
};

} // namespace laegis
