#include "models/base/util/range_allocator.h"

#include "models/base/util/errors.h"

#include <boost/icl/interval_set.hpp>
#include <boost/icl/right_open_interval.hpp>

namespace laegis {

using Interval = boost::icl::right_open_interval<std::uint64_t>;

struct RangeAllocator::FreeRanges : boost::icl::interval_set<std::uint64_t, std::less, Interval> {};

RangeAllocator::RangeAllocator(std::uint64_t first, Bytes size, Bytes granule)
    : free_(std::make_unique<FreeRanges>()), first_(first), end_(first + size.value),
      granule_(granule) {
  free_->add(Interval{first, first + size.value});
}

RangeAllocator::~RangeAllocator() = default;

std::optional<std::uint64_t> RangeAllocator::allocate(Bytes size) {
  const std::uint64_t length = round_up(size, granule_).value;
  for (const Interval& range : *free_) {
    if (const std::uint64_t first = range.lower(); range.upper() - first >= length) {
      free_->subtract(Interval{first, first + length});
      return first;
    }
  }
  return std::nullopt;
}

void RangeAllocator::release(std::uint64_t first, Bytes size, CallSite site) {
  const Interval range{first, first + round_up(size, granule_).value};
  const bool is_outside = first < first_ || range.upper() > end_;
  if (is_outside || (size > 0_B && free_->find(range) != free_->end())) {
    throw RunError({Status::driver_error, "driver",
                    "RangeAllocator::release, called at " + to_text(site) +
                        (is_outside ? ": a free of what was never allocated"
                                    : ": a double free, or a free of more than was allocated"),
                    first});
  }
  free_->add(range);
}

} // namespace laegis
