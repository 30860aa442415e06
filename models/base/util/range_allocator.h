#pragma once

#include "models/base/util/call_site.h"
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
  /// A range that is not wholly allocated ends the run as a driver error.
  void release(std::uint64_t first, Bytes size, CallSite site = CallSite::current());

private:
  struct FreeRanges;
  std::unique_ptr<FreeRanges> free_;
  std::uint64_t first_;
  std::uint64_t end_;
  Bytes granule_;
};

} // namespace laegis
