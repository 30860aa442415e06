#pragma once

#include "models/gpu/encryption/pssm/partitions.h"
#include "models/tlm/sparse_memory.h"

namespace laegis::pssm {

/// Each sector's counter: its group's major, followed by its own minor. All start at zero.
/// Extents and pieces are whole sectors.
class SplitCounters {
public:
  using StripeSegment = Partitions::StripeSegment;

  explicit SplitCounters(const Partitions& partitions);

  /// The answer holds until the next call.
  std::span<const Count> of(const Extent& extent);
  /// Whether a minor of the piece can rise no further.
  bool would_overflow(const StripeSegment& segment) const;
  void increment_minors(const StripeSegment& segment);
  /// Raises the major of the piece's group, and clears all its minors.
  void increment_major(const StripeSegment& segment);

private:
  struct Group {
    std::uint32_t major;
    std::array<std::uint8_t, counter_group / sector> minors;
  };

  Group& group_of(const StripeSegment& segment) const;
  std::span<std::uint8_t> minors_of(const StripeSegment& segment) const;

  Partitions partitions_;
  LazyArray<Group> groups_;
  std::vector<Count> answer_;
};

} // namespace laegis::pssm
