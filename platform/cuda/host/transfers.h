#pragma once

#include "platform/cuda/host/stream_order.h"
#include "platform/cuda/simt/allocations.h"

namespace laegis::cuda {

/// Copies and memsets, between any kinds of memory.
class Transfers {
public:
  struct Copy {
    Pointer to;
    Pointer from;
    Bytes size;
    Handle stream;
    bool is_blocking;
  };

  Transfers(Runtime& runtime, const Allocations& allocations, StreamOrder& streams)
      : runtime_(runtime), allocations_(allocations), streams_(streams) {}

  /// `pageable` has the bytes of a source in pageable memory, and gets those of a destination.
  void copy(const Copy& copy, std::vector<std::byte>& pageable);
  void fill(Pointer to, std::byte value, Bytes size, Handle stream);
  /// Of a range that a call names.
  const Allocation& allocation_of(Pointer first, Bytes size) const;

private:
  void copy_on_gpus(const Copy& copy);
  void copy_between_gpus(const Copy& copy, unsigned to, unsigned from);
  void copy_on_host(const Copy& copy, std::vector<std::byte>& pageable);
  void copy_over_link(const Copy& copy, std::vector<std::byte>& pageable);
  /// The GPU that owns device memory, and for managed memory the selected one.
  unsigned gpu_for(const Allocation& allocation) const;
  Space space_of(Pointer first, Bytes size) const;
  Array<std::byte> cells_of(Pointer first, Bytes size);
  void stage(const Array<std::byte>& buffer, ByteView bytes);

  Runtime& runtime_;
  const Allocations& allocations_;
  StreamOrder& streams_;
  /// The platform's stand-ins for the program's own buffers, which a scheme may learn to expect.
  std::map<std::pair<Pointer, Bytes>, Array<std::byte>> stand_ins_;
  Bytes stood_in_;
};

} // namespace laegis::cuda
