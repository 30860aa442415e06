#pragma once

#include "models/abi/keys.h"
#include "models/base/config/parameter.h"

#include <algorithm>

namespace laegis::cxl {

inline constexpr Model model{"cpu.memory", "cxl"};

/// The whole lines that an access touches.
struct Lines {
  Lines(HostAddr address, Bytes size)
      : first(address.align_down(line_size)),
        count(std::max<Count>(1, divide_up(address.offset_in(line_size) + size, line_size))) {}

  HostAddr first;
  Count count;
};

/// When the first and the last line of an access pass a point. Its lines follow one another
/// through the link and the DRAM, so a page needs only one booking of each.
struct BurstTimes {
  Time first;
  Time last;
};

/// How `lines` leave a resource that has given them `duration`, up to `end`.
inline BurstTimes exit_times(BurstTimes entering, Count lines, Time duration, Time end) {
  const Time each = duration / static_cast<Time::rep>(lines);
  return {end - duration + each, std::max(end, entering.last + each)};
}

} // namespace laegis::cxl
