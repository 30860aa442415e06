#include "models/tlm/host_memory.h"
#include "models/tlm/occupancy.h"
#include "models/tlm/sparse_memory.h"

namespace laegis {
namespace {

const Model dram = host_memory_seam.model("dram");
const Param<Time> dram_latency{
    dram, "cpu.memory.latency", "80ns", {"0ns", "1ms"}, "Time to the first byte."};
const Param<Rate> bandwidth{dram,
                            "cpu.memory.bandwidth",
                            "300GB/s",
                            {"100MB/s", "100TB/s"},
                            "Data rate of all channels together."};

class Dram : public Memory {
public:
  Dram(const sc_core::sc_module_name& name, Context& context)
      : Memory(name, context),
        port_("port", [this](const Transaction& each, Time at) { return transport(each, at); }),
        cells_(context.config[host_capacity], context.real_data()),
        latency_(context.config[dram_latency]), bandwidth_(context.config[bandwidth]),
        channels_(context.stats.timer("cpu.memory.busy_ns")) {
    cells_.take_discards_of(port_);
    port_.take_bursts();
  }

  TargetPort& port() override { return port_; }
  Bytes size() const override { return cells_.size(); }

private:
  Time transport(const Transaction& transaction, Time at) {
    if (!cells_.serve(transaction) || transaction.debug || transaction.attributes.idealised) {
      return at;
    }
    if (const Burst* burst = transaction.attributes.burst) {
      const Time each = burst->piece / bandwidth_;
      Time done = at;
      for (const Time delay : burst->delays) {
        done = std::max(done, channels_.book(at + delay, each));
      }
      return done + latency_;
    }
    return channels_.book(at, transaction.size() / bandwidth_) + latency_;
  }

  Target port_;
  SparseMemory cells_;
  Time latency_;
  Rate bandwidth_;
  Occupancy channels_;
};

const Registered dram_registered =
    host_memory_seam.add<Dram>(dram, "DRAM with one latency and a contended bandwidth.");

} // namespace
} // namespace laegis
