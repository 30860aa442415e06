#pragma once

#include "models/cpu/cache_shape.h"
#include "models/sim/context.h"

namespace laegis::counters {

inline constexpr Model aiore{"cpu.memory_encryption", "aiore"};

/// Counts the lines that recent pages have moved between the cache and memory.
class HotnessTracker {
public:
  struct Classification {
    bool is_hot;
    /// A page that has left the tracker with few accesses.
    std::optional<HostAddr> cold;
  };

  explicit HotnessTracker(Context& context);

  Classification count(HostAddr page, Count lines);
  /// Takes the counter cache's totals, and makes pages harder to turn hot while it misses often.
  void adapt(Count hits, Count misses);

private:
  LruSets<Count> accesses_;
  Count cold_;
  Count target_percent_;
  Count period_;
  Count hot_;
  Count in_period_ = 0;
  Count hits_seen_ = 0;
  Count misses_seen_ = 0;
};

} // namespace laegis::counters
