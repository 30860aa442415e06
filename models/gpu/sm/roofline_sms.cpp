#include "models/base/config/former_value.h"
#include "models/gpu/gpu_parameters.h"
#include "models/gpu/sm/event_queue.h"
#include "models/gpu/sm/resident_block.h"
#include "models/gpu/sm/sm_array.h"
#include "models/tlm/at/overlap.h"

#include <fmt/format.h>

#include <deque>

namespace laegis {
namespace {

const Model roofline = sm_seam.model("roofline");
const Param<Count> warps{
    roofline, "gpu.sm.warps", "64", {"32", "1024"}, "Resident warps of an SM."};
const Param<Count> blocks{
    roofline, "gpu.sm.blocks", "32", {"1", "1024"}, "Resident thread blocks of an SM."};
const Param<Bytes> shared_memory{roofline,
                                 "gpu.sm.shared_memory",
                                 "96KiB",
                                 {"48KiB", "16MiB"},
                                 "Shared memory of an SM, which its resident blocks divide."};
const FormerValue former_shared_memory{roofline, "gpu.sm.shared_memory", "96KiB"};
const Param<Count> operations{roofline,
                              "gpu.sm.operations_per_cycle",
                              "128",
                              {"1", "65536"},
                              "Peak rate of an SM. One thread does at most two a cycle."};
const Param<Cycles> memory_latency{roofline,
                                   "gpu.sm.memory_latency",
                                   "120cycles",
                                   {"0cycles", "100000cycles"},
                                   "What the crossbar and L2 add to each access."};
const Param<Cycles> launch_latency{roofline,
                                   "gpu.sm.launch_latency",
                                   "5000cycles",
                                   {"0cycles", "100000000cycles"},
                                   "From a LAUNCH command to the kernel's first block."};

constexpr Count max_threads = 1024;
/// Asking SystemC what is pending costs as much as a step. Only a fault, a request that is left
/// outstanding or a kernel's end is expected to wake another process sooner than this.
constexpr Time kernel_asked_each = 50ns;

/// One thread runs every block of every SM, in the order of their own clocks.
class RooflineSms : public SmArray {
public:
  RooflineSms(const sc_core::sc_module_name& name, Context& context)
      : SmArray(name, context), clock_(context.config[gpu_clock]),
        peak_(context.config[operations]), launch_latency_(context.config[launch_latency] / clock_),
        shared_memory_(context.config[shared_memory]),
        sms_(context.config[sm_count],
             Sm{context.config[warps], context.config[blocks], shared_memory_}),
        unit_(mmu, memory, context.config[memory_latency] / clock_,
              context.stats.counter("gpu.sm.bytes")),
        retired_(context.stats.counter("gpu.sm.blocks")),
        busy_(context.stats.timer("gpu.sm.busy_ns")) {
    start_thread("run", [this] { run(); });
    context.wait_reporters.emplace_back([this](std::vector<std::string>& waits) {
      if (!stalled_.empty()) {
        waits.push_back(fmt::format("{} thread blocks wait for a replay, the first for {:#x}",
                                    stalled_.size(), stalled_[0]->missed[0].address.value));
      }
    });
  }

private:
  struct Sm {
    Count free_warps;
    Count free_blocks;
    Bytes free_shared_memory;
    Time computing_until{}; // only this thread books it, and in order
  };

  Time execute_command(const CommandRequest& request, Time at) override {
    if (const auto* launch = std::get_if<cmd::Launch>(&request.command)) {
      return run_to_end(context().kernels.take(launch->kernel), at);
    }
    at = std::max(at, wait_for_step_end());
    if (const auto* cancelled = std::get_if<cmd::Cancel>(&request.command)) {
      cancel(cancelled->address);
    } else if (std::holds_alternative<cmd::Replay>(request.command)) {
      replay(at);
    }
    return at;
  }

  /// A memory that waits lets an order in while a block holds translations, or is about to stall.
  Time wait_for_step_end() {
    if (stepping_) {
      command_waits_ = true;
      wait(stepped_);
    }
    return global_time();
  }

  Time run_to_end(Kernel kernel, Time at) {
    if (kernel.blocks == 0 || kernel.threads_per_block == 0 ||
        kernel.threads_per_block > max_threads) {
      device_error(name(), "kernel '" + kernel.name + "' needs blocks of 1 to 1024 threads");
    }
    if (kernel.shared_memory > shared_memory_) {
      device_error(name(), "kernel '" + kernel.name + "' needs more shared memory than an SM has");
    }
    catch_up_to(std::max({at, at + launch_latency_ + kernel.added_latency, kernel.not_before}));
    const Time start = global_time();
    const auto grid = std::make_unique<LaunchedGrid>(std::move(kernel));
    waiting_.push_back(grid.get());
    fill_all_sms(start);
    work_arrived_.notify();
    wait(grid->ended);
    context().probes.span({"gpu.kernels", grid->kernel.name, grid->started, global_time()});
    return global_time();
  }

  void replay(Time at) {
    if (stalled_.empty()) {
      return;
    }
    context().breakdown.end(Activity::fault_pending, at);
    for (ResidentBlock* resident : stalled_) {
      start_running(at);
      schedule(*resident, at);
    }
    stalled_.clear();
    context().probes.depth({at, "gpu.sm.stalled_blocks", 0});
    work_arrived_.notify();
  }

  void cancel(VirtAddr page) const {
    for (const ResidentBlock* resident : stalled_) {
      for (const LoadStoreUnit::StalledAccess& part : resident->missed) {
        if (part.address.align_down(page_size) <= page && page < part.address + part.size) {
          device_error(name(),
                       fmt::format("block {} of kernel '{}' was cancelled: it {} memory that is "
                                   "not allocated, or is pinned or pageable, or is a peer's that "
                                   "has not been enabled",
                                   resident->block.index(), resident->grid->kernel.name,
                                   part.access->type == AccessType::read ? "reads" : "writes"),
                       part.address.value);
        }
      }
    }
  }

  /// Runs ahead by up to a quantum, but not past another process, which might change a mapping.
  /// One that a step itself wakes may be passed by up to `kernel_asked_each`.
  [[noreturn]] void run() {
    const Time quantum = global_quantum();
    for (Count last = 0;;) {
      const std::optional<EventQueue::Event> next = events_.next();
      if (!next) {
        alone_until_ = {};
        wait(work_arrived_);
        continue;
      }
      const Time now = global_time();
      if (next->at > now && next->at >= alone_until_) {
        const Time free = std::min(time_to_pending_activity(), quantum + Time{1});
        if (next->at - now >= free) {
          alone_until_ = {};
          wait(to_sc(next->at - now), work_arrived_);
          continue;
        }
        alone_until_ = std::min(now + free, next->at + kernel_asked_each);
      }
      prefetch_after(std::exchange(last, next->slot));
      events_.pop(*next);
      stepping_ = true;
      step(*residents_[next->slot], std::max(next->at, now));
      if (global_time() != now) [[unlikely]] {
        alone_until_ = {};
        warn_of_waiting(context().warnings, "kernels");
      }
      stepping_ = false;
      if (std::exchange(command_waits_, false)) {
        alone_until_ = {};
        stepped_.notify();
        wait(sc_core::SC_ZERO_TIME);
      }
    }
  }

  // Thousands of resident blocks take turns, and the host's caches do not hold them all.
  [[gnu::always_inline]] void prefetch_after(Count slot) {
    const auto upcoming = [&](unsigned level) {
      return residents_[std::min(events_.upcoming(slot, level), residents_.size() - 1)].get();
    };
    upcoming(EventQueue::deepest_guess)->prefetch();
    upcoming(2)->prefetch_step();
  }

  void step(ResidentBlock& resident, Time at) {
    std::vector<Access>& accesses = resident.block.accesses();
    if (accesses.empty()) {
      if (resident.task.done()) {
        retire(resident, at);
        return;
      }
      resident.task.resume();
      if (resident.task.done() && !accesses.empty()) {
        device_error(name(), "kernel '" + resident.grid->kernel.name +
                                 "' ends without awaiting its last accesses");
      }
      const Count count = resident.block.take_operations();
      const Time pause = resident.block.take_pause();
      if (count > 0 || pause > Time{}) {
        schedule(resident, (count > 0 ? compute(resident, count, at) : at) + pause);
        return;
      }
    }
    Overlap overlap;
    const Time done = resident.missed.empty()
                          ? unit_.issue(resident.sm, accesses, resident.missed, at)
                          : unit_.retry(resident.sm, resident.missed, at);
    resident.block.compute(unit_.operations());
    context().progress += done > at ? 1 : 0;
    resident.hits_done = std::max(resident.hits_done, done);
    if (const std::shared_ptr<Outstanding> outstanding = overlap.take()) [[unlikely]] {
      alone_until_ = {};
      ++resident.unanswered;
      outstanding->then([this, &resident, done](Time late) { answered(resident, done + late); });
    }
    if (!resident.missed.empty()) {
      stall(resident, at);
      return;
    }
    accesses.clear();
    resident.awaits_answers = resident.unanswered > 0;
    if (!resident.awaits_answers) {
      schedule(resident, resident.hits_done);
    }
  }

  void answered(ResidentBlock& resident, Time done) {
    resident.hits_done = std::max(resident.hits_done, done);
    if (--resident.unanswered == 0 && std::exchange(resident.awaits_answers, false)) {
      schedule(resident, std::max(resident.hits_done, global_time()));
      work_arrived_.notify();
    }
  }

  Time compute(const ResidentBlock& resident, Count count, Time at) {
    Time& until = sms_[resident.sm].computing_until;
    const Time share = time_for(count, peak_ * clock_.hertz);
    busy_ += share;
    until = std::max(until, at) + share;
    const Count threads = resident.grid->kernel.threads_per_block;
    return std::max(until, at + time_for(count, 2 * threads * clock_.hertz));
  }

  void stall(ResidentBlock& resident, Time at) {
    alone_until_ = {};
    if (stalled_.empty()) {
      context().breakdown.begin(Activity::fault_pending, at);
    }
    stalled_.push_back(&resident);
    if (const auto& depth = context().probes.depth; depth.has_listeners()) {
      depth({at, "gpu.sm.stalled_blocks", stalled_.size()});
    }
    stop_running(at);
  }

  void retire(ResidentBlock& resident, Time at) {
    LaunchedGrid& grid = *resident.grid;
    const unsigned sm = resident.sm;
    sms_[sm].free_warps += grid.warps_per_block();
    ++sms_[sm].free_blocks;
    sms_[sm].free_shared_memory += grid.kernel.shared_memory;
    resident.task = {};
    spare_.push_back(&resident);
    ++retired_;
    ++context().progress;
    while (dispatch_to(sm, at)) {}
    stop_running(at);
    if (++grid.finished == grid.kernel.blocks) {
      alone_until_ = {};
      grid.ended.notify(to_sc(at - global_time()));
    }
  }

  void fill_all_sms(Time at) {
    for (bool placed = true; placed;) {
      placed = false;
      for (unsigned sm = 0; sm < sms_.size(); ++sm) {
        placed = dispatch_to(sm, at) || placed;
      }
    }
  }

  bool dispatch_to(unsigned index, Time at) {
    Sm& sm = sms_[index];
    if (waiting_.empty() || sm.free_blocks == 0 ||
        sm.free_warps < waiting_.front()->warps_per_block() ||
        sm.free_shared_memory < waiting_.front()->kernel.shared_memory) {
      return false;
    }
    LaunchedGrid& grid = *waiting_.front();
    sm.free_warps -= grid.warps_per_block();
    --sm.free_blocks;
    sm.free_shared_memory = sm.free_shared_memory - grid.kernel.shared_memory;
    if (spare_.empty()) {
      spare_.push_back(residents_.emplace_back(std::make_unique<ResidentBlock>()).get());
      spare_.back()->slot = static_cast<unsigned>(residents_.size() - 1);
    }
    ResidentBlock& resident = *spare_.back();
    spare_.pop_back();
    resident.grid = &grid;
    resident.sm = index;
    resident.age = ++dispatched_;
    resident.block.start(grid.dispatched);
    grid.started = grid.dispatched == 0 ? at : grid.started;
    resident.task = grid.kernel.body(resident.block);
    if (++grid.dispatched == grid.kernel.blocks) {
      waiting_.pop_front();
    }
    start_running(at);
    schedule(resident, at);
    return true;
  }

  void schedule(ResidentBlock& resident, Time at) {
    events_.push({at, resident.slot}, resident.age);
  }

  void start_running(Time at) {
    if (running_++ == 0) {
      running_since_ = at;
      context().breakdown.begin(Activity::kernel, at);
    }
  }

  void stop_running(Time at) {
    if (--running_ == 0) {
      context().breakdown.end(Activity::kernel, at);
      context().probes.span({name(), "running", running_since_, at});
    }
  }

  Frequency clock_;
  Count peak_;
  Time launch_latency_;
  Bytes shared_memory_;
  std::vector<Sm> sms_;
  LoadStoreUnit unit_;
  Count& retired_;
  Time& busy_;

  std::deque<LaunchedGrid*> waiting_;
  std::vector<std::unique_ptr<ResidentBlock>> residents_;
  std::vector<ResidentBlock*> spare_;
  std::vector<ResidentBlock*> stalled_;
  EventQueue events_;
  sc_core::sc_event work_arrived_;
  sc_core::sc_event stepped_;
  Time alone_until_{}; // no other process was pending before it
  bool stepping_ = false;
  bool command_waits_ = false;
  Count dispatched_ = 0;
  Count running_ = 0;
  Time running_since_{};
};

const Registered roofline_sms_registered = sm_seam.add<RooflineSms>(
    roofline, "Thread blocks run natively; time comes from their operations, bytes and stalls.");

} // namespace
} // namespace laegis
