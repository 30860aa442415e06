#include "models/abi/page_table.h"
#include "models/base/config/former_value.h"
#include "models/base/util/flat_map.h"
#include "models/gpu/gpu_parameters.h"
#include "models/gpu/mmu/fault_arbiter.h"
#include "models/gpu/mmu/gmmu.h"
#include "models/gpu/mmu/tlb.h"
#include "models/tlm/occupancy.h"

namespace laegis {
namespace {

const Model hopper = gmmu_seam.model("hopper");
const Param<Count> tlb_entries{
    hopper, "gpu.gmmu.tlb_entries", "32", {"1", "4096"}, "Entries of each SM's TLB."};
const Param<Count> faults_per_tlb{hopper,
                                  "gpu.gmmu.faults_per_tlb",
                                  "32",
                                  {"1", "65536"},
                                  "Faults that one TLB may raise between replays."};
const Param<bool> coalesce{hopper, "gpu.gmmu.coalesce_faults", true,
                           "Whether SMs that miss the same page share one fault."};
const Param<Cycles> walk_latency{hopper,
                                 "gpu.gmmu.walk_latency",
                                 "100cycles",
                                 {"0cycles", "1000000cycles"},
                                 "What a walk takes besides its reads of HBM."};
const Param<Cycles> walk_interval{hopper,
                                  "gpu.gmmu.walk_interval",
                                  "2cycles",
                                  {"1cycles", "1000000cycles"},
                                  "The shared, pipelined walker starts a walk this often."};
const Param<Cycles> invalidate_latency{hopper,
                                       "gpu.gmmu.invalidate_latency",
                                       "200cycles",
                                       {"0cycles", "1000000cycles"},
                                       "Time to invalidate a range in all TLBs."};
const Param<Time> fault_interval{
    hopper,
    "gpu.gmmu.fault_interval",
    "0ns",
    {"0ns", "1ms"},
    "The GMMU writes a fault this often, taking the TLBs in turn; 0 is as they are raised."};
const FormerValue former_fault_interval{hopper, fault_interval.key(), "0ns"};
const Param<Time> replay_time{
    hopper,
    "gpu.gmmu.replay_time",
    "0ns",
    {"0ns", "1ms"},
    "From a REPLAY to its acknowledgement by all TLBs. Accesses retry meanwhile."};
const FormerValue former_replay_time{hopper, replay_time.key(), "0ns"};

class HopperGmmu : public Gmmu {
public:
  HopperGmmu(const sc_core::sc_module_name& name, Context& context)
      : Gmmu(name, context), fault_limit_(context.config[faults_per_tlb]),
        coalesce_(context.config[coalesce]),
        walk_latency_(context.config[walk_latency] / context.config[gpu_clock]),
        walk_interval_(context.config[walk_interval] / context.config[gpu_clock]),
        invalidate_latency_(context.config[invalidate_latency] / context.config[gpu_clock]),
        replay_time_(context.config[replay_time]),
        hits_(context.stats.counter("gpu.gmmu.tlb_hits")),
        walks_(context.stats.counter("gpu.gmmu.walks")),
        walker_(context.stats.timer("gpu.gmmu.busy_ns")),
        tlbs_(context.config[sm_count], Tlb{context.config[tlb_entries]}), raised_(tlbs_.size()),
        arbiter_(*this, faults, tlbs_.size(), context.config[fault_interval]) {
    registers.add(
        reg::page_directory, [this] { return root_.value_or(GpuAddr{}).value; },
        [this](std::uint64_t value) {
          root_ = GpuAddr{value};
          invalidate({VirtAddr{}, Bytes{~std::uint64_t{0}}});
        });
  }

private:
  /// Who has missed a page: a bit for each of 64 SMs, since neighbouring blocks miss together.
  struct Misses {
    static constexpr unsigned sms = 64;

    std::uint64_t missed = 0;
    std::uint64_t raised = 0;
    std::uint64_t no_page = 0;
    std::uint64_t read_only = 0;

    void add(std::uint64_t bit, FaultType type) {
      missed |= bit;
      no_page |= type == FaultType::pte ? bit : 0;
      read_only |= type == FaultType::read_only ? bit : 0;
    }
    FaultType type_of(std::uint64_t bit) const {
      return (read_only & bit) != 0 ? FaultType::read_only
             : (no_page & bit) != 0 ? FaultType::pte
                                    : FaultType::pde;
    }
  };

  /// The last entry that a walk has read, valid or not, and how much it maps.
  struct Leaf {
    std::uint64_t pte;
    Bytes size;
  };

  Time translate(Translation& request, Time at) override {
    const bool write = request.access != AccessType::read;
    const Tlb::Entry* cached = tlbs_.at(request.sm).find(request.address);
    if (cached != nullptr && (cached->writable || !write)) {
      ++hits_;
      request.mapping = cached->mapping;
      return at;
    }

    return miss(request, write, at);
  }

  // Until the next replay, a page that has missed misses again without a walk.
  [[gnu::noinline]] Time miss(Translation& request, bool write, Time at) {
    const VirtAddr page = request.address.align_down(page_size);
    const unsigned asker = coalesce_ ? 0 : request.sm;
    const std::uint64_t key = page.value | asker / Misses::sms << 1 | (write ? 1 : 0);
    const std::uint64_t bit = std::uint64_t{1} << asker % Misses::sms;
    Misses* misses = misses_.find(key);
    if (misses == nullptr || (misses->missed & bit) == 0) {
      const Leaf leaf = walk(request.address, at);
      const bool is_valid = mmu::valid.get(leaf.pte) != 0;
      const bool writable = mmu::read_only.get(leaf.pte) == 0;
      if (is_valid && (writable || !write)) {
        const VirtAddr base{request.address.value & ~(leaf.size.value - 1)};
        const GpuAddr frame{leaf.pte & mmu::frame.mask()};
        tlbs_[request.sm].insert({{base, leaf.size, frame}, writable});
        request.mapping = {base, leaf.size, frame};
        return at;
      }
      misses = &misses_[key]; // a replay may have come while a memory waited
      misses->add(bit, is_valid                 ? FaultType::read_only
                       : leaf.size < block_size ? FaultType::pte
                                                : FaultType::pde);
    }
    if ((misses->raised & bit) == 0 && raised_[request.sm] < fault_limit_) {
      misses->raised |= bit;
      ++raised_[request.sm];
      arbiter_.raise({page, request.access, misses->type_of(bit), request.sm, at});
    }
    return at;
  }

  Time execute_command(const CommandRequest& request, Time at) override {
    if (const auto* range = std::get_if<cmd::InvalidateTlb>(&request.command)) {
      invalidate(*range);
      return at + invalidate_latency_;
    }
    misses_.clear();
    std::ranges::fill(raised_, 0);
    arbiter_.clear();
    request.finished = at + replay_time_;
    return at;
  }

  void invalidate(const cmd::InvalidateTlb& range) {
    for (Tlb& tlb : tlbs_) {
      tlb.invalidate(range.address, range.size);
    }
    pde0_tables_.clear();
  }

  /// `at` becomes its end.
  Leaf walk(VirtAddr address, Time& at) {
    ++walks_;
    at = walker_.book(at, walk_interval_) + walk_latency_;
    const GpuAddr* directory = find_pde0_table(address, at);
    if (directory == nullptr) {
      return {0, block_size};
    }
    const auto pde0 = memory.read_word<mmu::Pde0>(
        (*directory + mmu::pde0_size * mmu::pde0_index.get(address.value)).value, at);
    Leaf leaf{pde0.low, block_size};
    const auto try_table = [&](std::optional<GpuAddr> table, BitField index, Bytes size) {
      if (table && mmu::valid.get(leaf.pte) == 0) {
        leaf = {read_entry(*table, index.get(address.value), at), size};
      }
    };
    try_table(mmu::table_of(pde0.low, mmu::big_table_address), mmu::big_index, big_page_size);
    try_table(mmu::table_of(pde0.high), mmu::small_index, page_size);
    return leaf;
  }

  /// The upper levels are cached until the next invalidation. Null if one of them is missing.
  const GpuAddr* find_pde0_table(VirtAddr address, Time& at) {
    const std::uint64_t prefix = address.value >> mmu::upper_levels.back().low;
    if (const GpuAddr* cached = pde0_tables_.find(prefix)) {
      return cached;
    }
    std::optional<GpuAddr> table = root_;
    for (const BitField level : mmu::upper_levels) {
      if (table) {
        table = mmu::table_of(read_entry(*table, level.get(address.value), at));
      }
    }
    return table ? &(pde0_tables_[prefix] = *table) : nullptr;
  }

  std::uint64_t read_entry(GpuAddr table, Count index, Time& at) {
    return memory.read_word<std::uint64_t>((table + mmu::entry_size * index).value, at);
  }

  Count fault_limit_;
  bool coalesce_;
  Time walk_latency_;
  Time walk_interval_;
  Time invalidate_latency_;
  Time replay_time_;
  Count& hits_;
  Count& walks_;
  Occupancy walker_;
  std::optional<GpuAddr> root_;
  std::vector<Tlb> tlbs_;
  std::vector<Count> raised_;
  FaultArbiter arbiter_;
  FlatMap<Misses> misses_;
  FlatMap<GpuAddr> pde0_tables_;
};

const Registered hopper_gmmu_registered = gmmu_seam.add<HopperGmmu>(
    hopper, "A TLB for each SM, and a shared walker of Hopper's page tables in HBM.");

} // namespace
} // namespace laegis
