#include "platform/cuda/simt/grid.h"

#include "models/base/util/errors.h"
#include "platform/cuda/simt/warp.h"

namespace laegis::cuda {
namespace {

constexpr Bytes most_local_memory{Count{4} << 30};
/// The SM counts a multiply-add as two operations.
constexpr Count operations_per_instruction = Count{2} * warp_lanes;

/// The warps of one block, which take turns until all wait for memory.
class ThreadBlock {
public:
  explicit ThreadBlock(Launch& launch)
      : state_{.launch = launch,
               .shared_memory = std::vector<std::byte>(launch.shared_bytes.value)} {
    const Count count = divide_up(volume_of(launch.block_size), Count{warp_lanes});
    warps_.reserve(count);
    for (unsigned index = 0; index < count; ++index) {
      warps_.emplace_back(state_, index);
    }
  }
  ThreadBlock(const ThreadBlock&) = delete;
  ThreadBlock& operator=(const ThreadBlock&) = delete;

  void start(Count index) {
    state_.position = position_of(index, state_.launch.grid_size);
    state_.cycles = 0;
    coalescer().bypass_cache();
    std::ranges::for_each(warps_, &Warp::start);
  }
  Coalescer& coalescer() { return state_.coalescer; }
  const Warp* first_that_is(Warp::State state) const {
    const auto found = std::ranges::find(warps_, state, &Warp::state);
    return found != warps_.end() ? &*found : nullptr;
  }

  /// Charges the block for its instructions, and returns how many there were.
  Count run(Block& block) {
    const Device& device = state_.launch.device;
    const KernelTiming& timing = device.timing;
    state_.cycles =
        std::max(state_.cycles, static_cast<Count>(device.now() / (Cycles{1} / timing.clock)));
    const Count first_cycle = state_.cycles;
    Count issued = 0;
    do {
      Count longest = 0;
      for (Warp& warp : warps_) {
        const Count own = warp.state() == Warp::State::ready ? warp.run() : 0;
        issued += own;
        longest = std::max(longest, own);
      }
      state_.cycles += longest * timing.instruction_latency.value;
    } while (pass_barrier(issued));

    // It takes the longer of its share of the SM and its slowest warp's chain of instructions.
    const Count operations =
        std::max(issued * operations_per_instruction,
                 std::exchange(state_.wavefronts, 0) * timing.operations_per_cycle);
    const Count alone = operations / std::min(timing.operations_per_cycle,
                                              operations_per_instruction * warps_.size());
    block.compute(operations);
    block.pause(Cycles{std::max(state_.cycles - first_cycle, alone) - alone} / timing.clock);
    device.instructions += issued;
    return issued;
  }

  void memory_answered() {
    coalescer().deliver();
    std::ranges::for_each(warps_, &Warp::memory_answered);
  }

private:
  /// Threads that have returned no longer count.
  bool pass_barrier(Count issued) {
    constexpr Count longest_turn = 1 << 20;
    if (first_that_is(Warp::State::awaits_memory) != nullptr ||
        first_that_is(Warp::State::at_barrier) == nullptr) {
      return false;
    }
    state_.barrier_count = std::exchange(state_.arrived_true, 0);
    std::ranges::for_each(warps_, &Warp::pass_barrier);
    return issued < longest_turn;
  }

  BlockState state_;
  std::vector<Warp> warps_;
};

class Grid {
public:
  explicit Grid(Launch& launch) : launch_(launch) {
    const Count threads = volume_of(launch_.block_size);
    launch_.thread_ids.resize(3 * divide_up(threads, Count{warp_lanes}));
    for (Count thread = 0; thread < threads; ++thread) {
      const Dimensions position = position_of(thread, launch_.block_size);
      for (std::size_t axis = 0; axis < position.size(); ++axis) {
        launch_.thread_ids[thread / warp_lanes * 3 + axis][thread % warp_lanes] = position[axis];
      }
    }
  }

  BlockTask run(Block& block) {
    const Device& device = launch_.device;
    if (!has_started_) { // so this is a block of the first wave
      block.pause(device.timing.overhead);
      co_await block.wait();
      if (!std::exchange(has_started_, true)) {
        load_constants(block);
        co_await block.wait();
        has_constants_ = true;
      }
    }
    while (!has_constants_ && !launch_.constants.empty()) {
      block.pause(Cycles{100} / device.timing.clock);
      co_await block.wait();
    }

    std::unique_ptr<ThreadBlock> threads = spare_block();
    threads->start(block.index());
    do {
      since_block_ended_ += threads->run(block);
      if (since_block_ended_ > device.instruction_limit) {
        refuse_to_go_on(*threads);
      }
      if (!threads->coalescer().issue(block)) {
        co_await block.wait();
        threads->coalescer().issue(block);
      }
      block.pause(threads->coalescer().awaits_data() ? device.timing.load_latency : Time{});
      co_await block.wait();
      threads->memory_answered();
    } while (threads->first_that_is(Warp::State::ready) != nullptr);
    since_block_ended_ = 0;
    spare_.push_back(std::move(threads));
  }

private:
  void load_constants(Block& block) {
    const Device& device = launch_.device;
    if (launch_.kernel.code.reads_constants != 0) {
      launch_.constants.resize(device.image.constant_bytes);
      const Array<std::byte> bank{device.variables.value().base, launch_.constants.size()};
      block.load(bank.slice(0, bank.size), launch_.constants);
    }
  }

  void refuse_to_go_on(const ThreadBlock& threads) const {
    for (const Warp::State state : {Warp::State::awaits_memory, Warp::State::ready}) {
      if (const Warp* warp = threads.first_that_is(state)) {
        warp->fail_as_endless(launch_.device.instruction_limit);
      }
    }
  }

  std::unique_ptr<ThreadBlock> spare_block() {
    if (spare_.empty()) {
      local_memory_ += Bytes{launch_.kernel.code.local_bytes} * volume_of(launch_.block_size);
      if (local_memory_ > most_local_memory) {
        device_error("gpu.sm", "the resident threads of kernel '" + launch_.kernel.code.name +
                                   "' have over 4 GiB of local arrays, which is our limit");
      }
      return std::make_unique<ThreadBlock>(launch_);
    }
    std::unique_ptr<ThreadBlock> taken = std::move(spare_.back());
    spare_.pop_back();
    return taken;
  }

  Launch& launch_;
  std::vector<std::unique_ptr<ThreadBlock>> spare_;
  Bytes local_memory_;
  Count since_block_ended_ = 0;
  bool has_started_ = false;
  bool has_constants_ = false;
};

} // namespace

Kernel kernel_for(std::shared_ptr<Launch> launch) {
  const Count warps = divide_up(volume_of(launch->block_size), Count{warp_lanes});
  return {.name = launch->kernel.code.name,
          .blocks = volume_of(launch->grid_size),
          .threads_per_block = warps * warp_lanes,
          .body = [launch, grid = std::make_shared<Grid>(*launch)](
                      Block& block) { return grid->run(block); },
          .shared_memory = launch->shared_bytes};
}

} // namespace laegis::cuda
