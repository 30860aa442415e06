#pragma once

#include "models/base/util/units.h"

#include <memory>
#include <optional>

namespace laegis {

/// Hands out the lowest free range that fits. Sizes are rounded up to the granule.
class RangeAllocator {
public:
  RangeAllocator(std::uint64_t first, Bytes size, Bytes granule);
  ~RangeAllocator();

  std::optional<std::uint64_t> allocate(Bytes size);
  void release(std::uint64_t first, Bytes size);

private:
  struct FreeRanges;
  std::unique_ptr<FreeRanges> free_;
  Bytes granule_;
};

} // namespace laegis
