#pragma once

#include "models/cpu/cache_shape.h"
#include "models/cpu/encryption/counters/frame.h"
#include "models/cpu/encryption/counters/metadata.h"
#include "models/cpu/encryption/counters/parameters.h"
#include "models/cpu/line_fill.h"

namespace laegis::counters {

/// The host's write-back cache of lines of counters.
class CounterCache {
public:
  CounterCache(Context& context, const Parameters& parameters, Metadata& metadata,
               Bytes memory_size);

  /// Returns when the counters of all the lines are at hand.
  Time fetch(const LineRun& run, bool change, Time at);

  Count hits() const { return hits_; }
  Count misses() const { return misses_; }

private:
  struct Line {
    LineFill fill{};
    bool dirty = false;
  };

  Metadata& metadata_;
  Bytes covered_;
  HostAddr table_;
  LruSets<Line> lines_;
  Count& hits_;
  Count& misses_;
  Count& write_backs_;
};

} // namespace laegis::counters
