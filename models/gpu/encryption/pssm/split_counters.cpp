#include "models/gpu/encryption/pssm/split_counters.h"

#include <algorithm>

namespace laegis::pssm {
namespace {

constexpr unsigned minor_bits = 7;
constexpr std::uint8_t last_minor = (1U << minor_bits) - 1;

} // namespace

SplitCounters::SplitCounters(const Partitions& partitions)
    : partitions_(partitions), groups_(partitions.share() / counter_group * partitions.count()) {}

std::span<const Count> SplitCounters::of(const Extent& extent) {
  answer_.resize(extent.size / sector);
  auto next = answer_.begin();
  partitions_.for_each_segment(extent, [&](const StripeSegment& segment) {
    const Count major = group_of(segment).major;
    for (const std::uint8_t minor : minors_of(segment)) {
      *next++ = major << minor_bits | minor;
    }
  });
  return answer_;
}

bool SplitCounters::would_overflow(const StripeSegment& segment) const {
  return std::ranges::count(minors_of(segment), last_minor) > 0;
}

void SplitCounters::increment_minors(const StripeSegment& segment) {
  for (std::uint8_t& minor : minors_of(segment)) {
    ++minor;
  }
}

void SplitCounters::increment_major(const StripeSegment& segment) {
  Group& group = group_of(segment);
  group = {group.major + 1, {}};
}

SplitCounters::Group& SplitCounters::group_of(const StripeSegment& segment) const {
  const Count index = segment.local / counter_group * partitions_.count() + segment.partition;
  return groups_.data()[index];
}

std::span<std::uint8_t> SplitCounters::minors_of(const StripeSegment& segment) const {
  return std::span{group_of(segment).minors}.subspan(segment.local % counter_group / sector,
                                                     segment.size / sector);
}

} // namespace laegis::pssm
