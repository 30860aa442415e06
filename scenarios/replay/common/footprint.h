#pragma once

#include "firmware/runtime/runtime.h"
#include "models/base/util/errors.h"
#include "models/base/util/page_mask.h"

namespace laegis::traces {

/// An address of the program that was traced.
using TraceAddr = Address<struct TracedSpace>;

/// A trace is past a limit. The reader that catches this adds the file and the line.
class LimitExceeded : public InputError {
public:
  using InputError::InputError;
};

/// The pages that a trace touches, and the managed allocations that stand in for them.
/// Neighbouring 2 MiB blocks become one allocation, and blocks that are never touched are left out.
/// An address keeps its place in its block, so prefetching and eviction see the traced layout.
class Footprint {
public:
  static constexpr Bytes limit = 128_GiB;

  /// A page that is first touched with `reads_input` is one of the inputs.
  void touch(TraceAddr first, Bytes size, bool reads_input);

  Count blocks() const { return blocks_.size(); }
  Count touched_pages() const { return count(&TracedBlock::touched); }
  Count input_pages() const { return count(&TracedBlock::inputs); }

  /// Returns the number of allocations. What follows needs them.
  Count allocate(Runtime& runtime);
  VirtAddr translate(TraceAddr address) const;
  void for_each_input(const std::function<void(TraceAddr, Bytes)>& visit) const;

private:
  struct TracedBlock {
    PageMask touched;
    PageMask inputs;
    VirtAddr base;
  };

  Count count(PageMask TracedBlock::* pages) const;

  std::map<TraceAddr, TracedBlock> blocks_;
};

} // namespace laegis::traces
