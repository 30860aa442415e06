#include "models/cpu/cxl/ddr.h"

namespace laegis::cxl {
namespace {

constexpr Range brief{"0ns", "10us"};
const Param<Count> channels{
    model, "cpu.memory.ddr.channels", "1", {"1", "64"}, "Channels of the device's DRAM."};
const Param<Rate> channel_bandwidth{model,
                                    "cpu.memory.ddr.channel_bandwidth",
                                    "35.2GB/s",
                                    {"100MB/s", "1TB/s"},
                                    "Data rate of one channel."};
const Param<Time> t_cl{model, "cpu.memory.ddr.cl", "14ns", brief, "Column command to data."};
const Param<Time> t_rcd{model, "cpu.memory.ddr.rcd", "14ns", brief, "Activate to column command."};
const Param<Time> t_rp{model, "cpu.memory.ddr.rp", "14ns", brief, "Precharge."};
const Param<Time> t_ras{model, "cpu.memory.ddr.ras", "32ns", brief, "Activate to precharge."};
const Param<Time> t_wr{model, "cpu.memory.ddr.wr", "30ns", brief, "Write recovery."};

} // namespace

Ddr::Ddr(Context& context)
    : rate_(context.config[channel_bandwidth]), cl_(context.config[t_cl]),
      rcd_(context.config[t_rcd]), rp_(context.config[t_rp]), ras_(context.config[t_ras]),
      wr_(context.config[t_wr]), row_misses_(context.stats.counter("cpu.memory.ddr.row_misses")),
      channels_(context.config[channels],
                Channel{Occupancy{context.stats.timer("cpu.memory.busy_ns")}}) {}

Passage Ddr::access(const Lines& lines, bool write, Passage arrival) {
  Passage done{Time::max(), Time::min()};
  const HostAddr end = lines.first + line_size * lines.count;
  for (HostAddr address = lines.first; address < end;) {
    const HostAddr next = std::min(end, address.align_down(row_size) + row_size);
    const Passage part =
        access_row(Bytes{address.value} / row_size, (next - address) / line_size, write, arrival);
    done = {std::min(done.first, part.first), std::max(done.last, part.last)};
    address = next;
  }
  return done;
}

Passage Ddr::access_row(Count row, Count lines, bool write, Passage arrival) {
  Channel& channel = channels_[row % channels_.size()];
  // As controllers do, hash the high bits in, or aligned arrays would fight over one bank.
  const Count index = row / channels_.size();
  Bank& bank = channel.banks[(index ^ scramble(index / banks_per_channel)) % banks_per_channel];

  const Passage ready{open(bank, row, arrival.first) + cl_, arrival.last + cl_};
  const Time duration = line_size * lines / rate_;
  const Passage done = leaving(ready, lines, duration, channel.bus.book(ready.first, duration));
  bank.closable_from = std::max(bank.closable_from, write ? done.last + wr_ : done.last - cl_);
  return done;
}

Time Ddr::open(Bank& bank, Count row, Time at) {
  // A decoupled thread that lags must not wait for what lies in its future.
  if (at < std::exchange(bank.last_request, at)) {
    bank.open_from = bank.closable_from = at;
  }
  if (std::exchange(bank.row, row) != row) {
    ++row_misses_;
    const Time activation = std::max(at, bank.closable_from) + rp_;
    bank.open_from = activation + rcd_;
    bank.closable_from = activation + ras_;
  }
  return std::max(at, bank.open_from);
}

} // namespace laegis::cxl
