#pragma once

#include "models/abi/context.h"
#include "models/cpu/cxl/model.h"
#include "models/tlm/occupancy.h"

namespace laegis::cxl {

/// The timing of the device's DRAM: contended channels, and banks that leave their rows open.
class Ddr {
public:
  explicit Ddr(Context& context);

  Passage access(const Lines& lines, bool write, Passage arrival);

private:
  static constexpr Bytes row_size = 8_KiB;
  static constexpr Count banks_per_channel = 32;

  struct Bank {
    Count row = ~Count{0};
    Time last_request{};
    Time open_from{};
    Time closable_from{};
  };
  struct Channel {
    Occupancy bus;
    std::array<Bank, banks_per_channel> banks{};
  };

  Passage access_row(Count row, Count lines, bool write, Passage arrival);
  /// Returns when a column command may go to `row`.
  Time open(Bank& bank, Count row, Time at);

  Rate rate_;
  Time cl_;
  Time rcd_;
  Time rp_;
  Time ras_;
  Time wr_;
  Count& row_misses_;
  std::vector<Channel> channels_;
};

} // namespace laegis::cxl
