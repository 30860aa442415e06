#pragma once

#include "models/base/util/units.h"

#include <vector>

namespace laegis::cxl {

/// The calendar of a DRAM bank that leaves its rows open. Requests come out of the order of their
/// times, from decoupled threads and out-of-order cores, and none may wait for its own future.
class Bank {
public:
  struct Timing {
    Time rp;
    Time rcd;
    Time ras;
  };
  struct Opening {
    Time from; // when a column command may go to the row
    bool row_missed;
  };

  Opening open(Count row, Time at, const Timing& timing);
  /// The row that `open` gave last cannot close before then.
  void hold_until(Time time);

private:
  /// A time in which the bank is bound to one row.
  struct Visit {
    Count row;
    Time start;
    Time open_from;
    Time end;
  };

  void forget_the_past();

  static constexpr std::size_t few = 16;
  std::vector<Visit> visits_; // in order, and apart
  std::size_t given_ = 0;
  std::size_t forget_at_ = few;
};

} // namespace laegis::cxl
