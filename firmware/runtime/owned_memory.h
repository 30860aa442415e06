#pragma once

#include "models/abi/hal.h"

#include <vector>

namespace laegis {

/// Host memory that is kept until its owner is destroyed, as a driver is when it is unloaded.
class OwnedMemory {
public:
  explicit OwnedMemory(Hal& hal) : hal_(hal) {}
  OwnedMemory(const OwnedMemory&) = delete;
  OwnedMemory& operator=(const OwnedMemory&) = delete;
  ~OwnedMemory() {
    for (const auto& [first, size] : allocations_) {
      hal_.release(first, size);
    }
  }

  HostAddr allocate(Bytes size, Sharing sharing, CallSite site = CallSite::current()) {
    const HostAddr first = hal_.allocate(size, sharing, site);
    allocations_.emplace_back(first, size);
    return first;
  }

private:
  Hal& hal_;
  std::vector<std::pair<HostAddr, Bytes>> allocations_;
};

} // namespace laegis
