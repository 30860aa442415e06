#pragma once

#include "models/abi/array.h"
#include "platform/cuda/abi/bytecode.h"
#include "platform/cuda/abi/protocol.h"

#include <map>
#include <optional>

namespace laegis::cuda {

/// An address as the program sees it, in host and device code alike.
using Pointer = std::uint64_t;

struct Allocation {
  Pointer first;
  Bytes size;
  Space space;
  VirtAddr base; // on the platform
  unsigned gpu;  // that was selected when it was made

  bool holds(Pointer pointer, Bytes length) const {
    return pointer - first <= size.value && length.value <= size.value - (pointer - first);
  }
  VirtAddr address_of(Pointer pointer) const { return base + Bytes{pointer - first}; }
  Array<std::byte> part(Pointer pointer, Bytes length) const {
    return {address_of(pointer), length.value};
  }
};

/// Pointers are never used again, and a gap follows each allocation, so a stray one is noticed.
class Allocations {
public:
  bool has_room_for(Bytes size) const {
    return size.value < window::global + window::global_size - next_ - 2 * block_size.value;
  }
  Pointer add(Bytes size, Space space, VirtAddr base, unsigned gpu) {
    const Pointer first = next_;
    next_ += (divide_up(size, block_size) + 1) * block_size.value;
    live_.emplace(first, Allocation{first, size, space, base, gpu});
    return first;
  }
  void remove(Pointer first) { live_.erase(first); }

  /// The last that starts at or before the pointer, which may lie past its end.
  const Allocation* before(Pointer pointer) const {
    const auto after = live_.upper_bound(pointer);
    return after != live_.begin() ? &std::prev(after)->second : nullptr;
  }
  const Allocation* holding(Pointer pointer, Bytes length) const {
    const Allocation* found = before(pointer);
    return found != nullptr && found->holds(pointer, length) ? found : nullptr;
  }
  /// As "at byte 404 of a device allocation of 400 bytes".
  std::string describe(Pointer pointer) const;

private:
  std::map<Pointer, Allocation> live_;
  Pointer next_ = window::global;
};

} // namespace laegis::cuda
