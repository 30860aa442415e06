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
  struct RowAccess {
    Time from; // when a column command may go to the row
    bool row_missed;
  };

  RowAccess open(Count row, Time at, const Timing& timing);
  /// The row that `open` gave last cannot close before then.
  void hold_until(Time time);

private:
  /// A time in which the bank is bound to one row.
  struct RowInterval {
    Count row;
    Time start;
    Time open_from;
    Time end;
  };

  void prune_expired();

  static constexpr std::size_t min_prune_size = 16;
  std::vector<RowInterval> intervals_; // in order, and apart
  std::size_t last_opened_ = 0;
  std::size_t prune_at_ = min_prune_size;
};

} // namespace laegis::cxl
