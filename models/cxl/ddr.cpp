#include "models/cxl/ddr.h"

namespace laegis::cxl {
namespace {

constexpr Range dram_timing_range{"0ns", "10us"};
const Param<Count> channels{
    model, "cpu.memory.ddr.channels", "1", {"1", "64"}, "Channels of the device's DRAM."};
const Param<Rate> channel_bandwidth{model,
                                    "cpu.memory.ddr.channel_bandwidth",
                                    "35.2GB/s",
                                    {"100MB/s", "1TB/s"},
                                    "Data rate of one channel."};
const Param<Time> t_cl{model, "cpu.memory.ddr.cl", "14ns", dram_timing_range,
                       "Column command to data."};
const Param<Time> t_rcd{model, "cpu.memory.ddr.rcd", "14ns", dram_timing_range,
                        "Activate to column command."};
const Param<Time> t_rp{model, "cpu.memory.ddr.rp", "14ns", dram_timing_range, "Precharge."};
const Param<Time> t_ras{model, "cpu.memory.ddr.ras", "32ns", dram_timing_range,
                        "Activate to precharge."};
const Param<Time> t_wr{model, "cpu.memory.ddr.wr", "30ns", dram_timing_range, "Write recovery."};

} // namespace

Ddr::Ddr(Context& context)
    : rate_(context.config[channel_bandwidth]), cl_(context.config[t_cl]),
      row_timing_{context.config[t_rp], context.config[t_rcd], context.config[t_ras]},
      wr_(context.config[t_wr]), row_misses_(context.stats.counter("cpu.memory.ddr.row_misses")),
      channels_(context.config[channels],
                Channel{Occupancy{context.stats.timer("cpu.memory.busy_ns")}}) {}

BurstTimes Ddr::access(const Lines& lines, bool write, BurstTimes arrival) {
  BurstTimes done{Time::max(), Time::min()};
  const HostAddr end = lines.first + line_size * lines.count;
  for (HostAddr address = lines.first; address < end;) {
    const HostAddr next = std::min(end, address.align_down(row_size) + row_size);
    const BurstTimes part =
        access_row(Bytes{address.value} / row_size, (next - address) / line_size, write, arrival);
    done = {std::min(done.first, part.first), std::max(done.last, part.last)};
    address = next;
  }
  return done;
}

BurstTimes Ddr::access_row(Count row, Count lines, bool write, BurstTimes arrival) {
  Channel& channel = channels_[row % channels_.size()];
  // As controllers do, hash the high bits in, or aligned arrays would fight over one bank.
  const Count index = row / channels_.size();
  Bank& bank = channel.banks[(index ^ scramble(index / banks_per_channel)) % banks_per_channel];

  const Bank::RowAccess row_access = bank.open(row, arrival.first, row_timing_);
  row_misses_ += row_access.row_missed ? 1 : 0;
  const BurstTimes ready{row_access.from + cl_, arrival.last + cl_};
  const Time duration = line_size * lines / rate_;
  const BurstTimes done =
      exit_times(ready, lines, duration, channel.bus.book(ready.first, duration));
  bank.hold_until(write ? done.last + wr_ : done.last - cl_);
  return done;
}

} // namespace laegis::cxl
