#pragma once

#include "models/base/config/config.h"
#include "models/base/crypto/sector_macs.h"
#include "models/tlm/sideband.h"

namespace laegis::pssm {

inline constexpr Model model{"gpu.memory_encryption", "pssm"};

/// The unit of data that has a counter and a MAC, and the unit in which metadata moves.
inline constexpr Bytes sector = SectorMacs::sector;
/// What one partition holds before the next one's turn.
inline constexpr Bytes stripe = 256_B;
/// The data whose split counters share one sector: a major of 32 bits and 32 minors of 7.
inline constexpr Bytes counter_group = sector * 32;

/// Memory as its partitions see it. Each finds its metadata by its own, local addresses, and so
/// caches nothing of another's.
class Partitions {
public:
  /// Part of one stripe.
  struct StripeSegment {
    Count partition;
    Bytes local;
    Bytes size;
  };

  Partitions(Count count, Bytes memory_size)
      : count_(count), share_(counter_group * divide_up(memory_size, counter_group * count)) {}

  Count count() const { return count_; }
  /// The most that one holds.
  Bytes share() const { return share_; }

  Bytes global(Count partition, Bytes local) const {
    return stripe * (local / stripe * count_ + partition) + local % stripe;
  }

  template <class Visit>
  void for_each_segment(const Extent& extent, Visit visit) const {
    const Count number = Bytes{extent.address} / stripe;
    Count partition = number % count_;
    Bytes round = stripe * (number / count_);
    Bytes offset = Bytes{extent.address} % stripe;
    for (Bytes left = extent.size; left > 0_B; offset = 0_B) {
      const StripeSegment segment{partition, round + offset, std::min(left, stripe - offset)};
      visit(segment);
      left = left - segment.size;
      if (++partition == count_) {
        partition = 0;
        round += stripe;
      }
    }
  }

private:
  Count count_;
  Bytes share_;
};

} // namespace laegis::pssm
