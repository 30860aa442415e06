#include "models/hbm/address_map.h"
#include "models/hbm/hbm.h"
#include "models/tlm/occupancy.h"
#include "models/tlm/sparse_memory.h"

namespace laegis {
namespace {

const Model hbm2 = hbm_seam.model("hbm2");
constexpr Range few_cycles{"0cycles", "1000cycles"};
const Param<Rate> channel_bandwidth{
    hbm2, "hbm.channel_bandwidth", "32GB/s", {"1GB/s", "1TB/s"}, "Data rate of one channel."};
const Param<Frequency> clock{
    hbm2, "hbm.clock", "1GHz", {"1MHz", "10GHz"}, "The clock of the row timing."};
const Param<Cycles> t_cl{hbm2, "hbm.cl", "14cycles", few_cycles, "Column command to data."};
const Param<Cycles> t_rcd{hbm2, "hbm.rcd", "14cycles", few_cycles, "Activate to column command."};
const Param<Cycles> t_ras{hbm2, "hbm.ras", "33cycles", few_cycles, "Activate to precharge."};
const Param<Cycles> t_wr{hbm2, "hbm.wr", "16cycles", few_cycles, "Write recovery."};
const Param<Cycles> t_rp{hbm2, "hbm.rp", "14cycles", few_cycles, "Precharge."};

struct RowTiming {
  explicit RowTiming(const Config& config)
      : burst(HbmAddressMap::sector / config[channel_bandwidth]), hit(config[t_cl] / config[clock]),
        miss(hit + config[t_rp] / config[clock] + config[t_rcd] / config[clock]),
        read_cycle(config[t_ras] / config[clock] + config[t_rp] / config[clock]),
        write_cycle(read_cycle + config[t_wr] / config[clock]) {}

  Time burst;
  Time hit;
  Time miss;
  Time read_cycle;
  Time write_cycle;
};

/// An access takes its channels' data buses, and waits for the rows that it opens one after
/// another in a bank. Reordering is taken to hide the bank conflicts between accesses.
class Hbm2 : public Memory, private DmiMeter {
public:
  Hbm2(const sc_core::sc_module_name& name, Context& context)
      : Memory(name, context),
        port_(
            "port", [this](const Transaction& each, Time at) { return transport(each, at); },
            std::bind_front(&Hbm2::grant, this)),
        cells_(hbm_size(context.config), context.real_data()), map_(context.config[hbm_stacks]),
        timing_(context.config), bytes_(context.stats.counter("hbm.bytes")),
        row_misses_(context.stats.counter("hbm.row_misses")),
        channels_(map_.channels(), Channel{Occupancy{context.stats.timer("hbm.busy_ns")}}),
        demanded_(channels_.size()) {
    cells_.take_discards_of(port_);
  }

  TargetPort& port() override { return port_; }
  Bytes size() const override { return cells_.size(); }

private:
  struct Bank {
    std::uint64_t open_row = ~std::uint64_t{0};
    Count access = 0;      // the last one that opened a row here
    Count activations = 0; // by that access
  };
  struct Channel {
    Occupancy bus;
    std::array<Bank, HbmAddressMap::banks_per_channel> banks{};
    Count sectors = 0;     // of the current access
    Count activations = 0; // in its busiest bank
  };

  Time transport(const Transaction& transaction, Time at) {
    if (!cells_.serve(transaction) || transaction.debug) {
      return at;
    }
    transaction.payload.set_dmi_allowed(true);
    const Extent extent{transaction.address(), transaction.size(), nullptr};
    return book({&extent, 1}, transaction.is_write(), at);
  }

  bool grant(const Transaction& request, tlm::tlm_dmi& dmi) {
    dmi.allow_read_write();
    dmi.set_dmi_ptr(reinterpret_cast<unsigned char*>(cells_.data()));
    dmi.set_end_address(size().value - 1);
    dmi.set_read_latency(to_sc(timing_.miss));
    dmi.set_write_latency(to_sc(timing_.miss));
    request.attributes.meter = this;
    return true;
  }

  void note_written(std::span<const Extent> extents) override {
    for (const Extent& extent : extents) {
      cells_.note_write(extent.address, extent.size,
                        extent.data != nullptr ? Content::bytes : Content::elided);
    }
  }

  bool books_as(const Target& port) const override { return &port == &port_; }

  Time book(std::span<const Extent> extents, bool write, Time at) override {
    if (extents.size() != 1 || !lies_in_one(HbmAddressMap::round, extents.front())) {
      return serve_demand(extents, write, at);
    }
    const Extent& first = extents.front();
    return first.size > 0_B && lies_in_one(HbmAddressMap::stripe, first) ? serve_stripe(first, at)
                                                                         : serve_round(first, at);
  }

  static bool lies_in_one(Bytes unit, const Extent& extent) {
    return Bytes{extent.address} % unit + extent.size <= unit;
  }

  static Count sectors_of(GpuAddr first, Bytes size) {
    return divide_up(first.offset_in(HbmAddressMap::sector) + size, HbmAddressMap::sector);
  }

  /// Calls `visit(channel, location, sectors)` for each stripe.
  template <class Visit>
  void for_each_stripe(const Extent& extent, Visit visit) {
    constexpr Count stripe = HbmAddressMap::stripe / HbmAddressMap::sector;
    constexpr Count round = HbmAddressMap::round / HbmAddressMap::sector;
    Count sector = Bytes{extent.address} / HbmAddressMap::sector;
    Count left = extent.size > 0_B ? sectors_of(GpuAddr{extent.address}, extent.size) : 0;
    while (left > 0) {
      const HbmAddressMap::Location location =
          map_.locate(GpuAddr{} + HbmAddressMap::sector * sector);
      Count in_round = std::min(left, round - sector % round);
      Count most = stripe - sector % stripe;
      sector += in_round;
      left -= in_round;
      for (Channel* channel = &channels_[location.channel]; in_round > 0;
           ++channel, most = stripe) {
        const Count sectors = std::min(in_round, most);
        visit(*channel, location, sectors);
        in_round -= sectors;
      }
    }
  }

  // These two are what `serve_demand` comes to where no channel is met twice.
  Time serve_stripe(const Extent& extent, Time at) {
    const GpuAddr first{extent.address};
    const HbmAddressMap::Location location = map_.locate(first);
    bytes_ += extent.size.value;
    return serve(channels_[location.channel], location, sectors_of(first, extent.size), at);
  }

  [[gnu::noinline]] Time serve_round(const Extent& extent, Time at) {
    Time done = at;
    for_each_stripe(extent, [&](Channel& channel, HbmAddressMap::Location location, Count sectors) {
      done = std::max(done, serve(channel, location, sectors, at));
    });
    bytes_ += extent.size.value;
    return done;
  }

  [[gnu::always_inline]] Time serve(Channel& channel, HbmAddressMap::Location location,
                                    Count sectors, Time at) {
    const bool opens =
        std::exchange(channel.banks[location.bank].open_row, location.row) != location.row;
    row_misses_ += opens ? 1 : 0;
    const Time latency = opens ? timing_.miss : timing_.hit;
    return channel.bus.book(at, times(timing_.burst, sectors)) + latency;
  }

  /// Returns the channels that it needs.
  [[gnu::noinline]] std::span<Channel* const> add_demand(std::span<const Extent> extents) {
    Channel** demanded = demanded_.data();
    const Count access = ++access_;
    Count misses = 0;
    Bytes total;
    const auto add = [&](Channel& channel, HbmAddressMap::Location location, Count sectors) {
      if (channel.sectors == 0) {
        *demanded++ = &channel;
      }
      channel.sectors += sectors;
      if (Bank& bank = channel.banks[location.bank]; bank.open_row != location.row) {
        bank.open_row = location.row;
        bank.activations =
            (std::exchange(bank.access, access) == access ? bank.activations : 0) + 1;
        channel.activations = std::max(channel.activations, bank.activations);
        ++misses;
      }
    };
    const HbmAddressMap map = map_; // or each store would make the compiler load these again
    Channel* const channels = channels_.data();
    for (const Extent& extent : extents) {
      total += extent.size;
      if (const GpuAddr first{extent.address};
          extent.size > 0_B && lies_in_one(HbmAddressMap::stripe, extent)) {
        const HbmAddressMap::Location location = map.locate(first);
        add(channels[location.channel], location, sectors_of(first, extent.size));
      } else {
        for_each_stripe(extent, add);
      }
    }
    bytes_ += total.value;
    row_misses_ += misses;
    return {demanded_.data(), demanded};
  }

  [[gnu::noinline]] Time serve_demand(std::span<const Extent> extents, bool write, Time at) {
    const Time row_cycle = write ? timing_.write_cycle : timing_.read_cycle;
    Time done = at;
    for (Channel* channel : add_demand(extents)) {
      const Count rows = std::exchange(channel->activations, 0);
      const Count first_row = std::min<Count>(rows, 1);
      const Time on_bus = times(timing_.burst, std::exchange(channel->sectors, 0));
      // The bus is booked at the command's time: row latency is pipelined behind it.
      const Time latency = timing_.hit + times(timing_.miss - timing_.hit, first_row);
      const Time banks_done = at + times(row_cycle, rows - first_row) + timing_.burst;
      done = std::max(done, std::max(channel->bus.book(at, on_bus), banks_done) + latency);
    }
    return done;
  }

  Target port_;
  SparseMemory cells_;
  HbmAddressMap map_;
  RowTiming timing_;
  Count& bytes_;
  Count& row_misses_;
  std::vector<Channel> channels_;
  std::vector<Channel*> demanded_;
  Count access_ = 0;
};

const Registered hbm2_registered =
    hbm_seam.add<Hbm2>(hbm2, "Stacks of 8 channels of 16 banks, with row timing.");

} // namespace
} // namespace laegis
