#pragma once

#include "models/cxl/bank.h"
#include "models/cxl/model.h"
#include "models/sim/context.h"
#include "models/tlm/occupancy.h"

namespace laegis::cxl {

/// The timing of the device's DRAM: contended channels, and banks that leave their rows open.
class Ddr {
public:
  explicit Ddr(Context& context);

  BurstTimes access(const Lines& lines, bool write, BurstTimes arrival);

private:
  static constexpr Bytes row_size = 8_KiB;
  static constexpr Count banks_per_channel = 32;

  struct Channel {
    Occupancy bus;
    std::array<Bank, banks_per_channel> banks{};
  };

  BurstTimes access_row(Count row, Count lines, bool write, BurstTimes arrival);

  Rate rate_;
  Time cl_;
  Bank::Timing row_timing_;
  Time wr_;
  Count& row_misses_;
  std::vector<Channel> channels_;
};

} // namespace laegis::cxl
