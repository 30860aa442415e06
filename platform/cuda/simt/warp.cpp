#include "platform/cuda/simt/warp.h"

#include "models/base/util/errors.h"
#include "platform/cuda/simt/device_printf.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>

namespace laegis::cuda {
namespace {

/// A warp that has issued this many gives way at a loop's end, as another may be what it waits for.
constexpr Count turn_instructions = 4096;
constexpr unsigned polls_before_yield = 64;

struct alignas(32) SpareRegister : std::array<std::byte, wide_register_bytes> {};

} // namespace

Warp::Warp(BlockState& block, unsigned index)
    : block_(block), index_(index),
      // An unused operand may be read as a wide one.
      registers_(block.launch.kernel.code.register_bytes + wide_register_bytes),
      local_memory_(std::size_t{block.launch.kernel.code.local_bytes} * warp_lanes),
      files_{registers_.data(), block.launch.uniforms.data()},
      code_(block.launch.kernel.instructions.data()) {}

void Warp::start() {
  const Count threads = volume_of(block_.launch.block_size) - Count{index_} * warp_lanes;
  alive_ = threads >= warp_lanes ? all_lanes : (1U << threads) - 1;
  path_ = {0, alive_};
  state_ = State::ready;
}

Count Warp::run() {
  issued_ = 0;
  for (;;) {
    const Decoded& each = code_[path_.next];
    if (each.function == nullptr) {
      if (!execute(each)) {
        return issued_;
      }
      continue;
    }
    Warp& self = *this;
    if (path_.lanes == alive_) {
      each.function(self[each.to], self[each.a], self[each.b], self[each.c], each.immediate);
    } else {
      SpareRegister result;
      each.function(result.data(), self[each.a], self[each.b], self[each.c], each.immediate);
      blend(self[each.to], result.data(), path_.lanes, each.has_wide_result);
    }
    issued_ += each.cost;
    ++path_.next;
  }
}

bool Warp::execute(const Decoded& instruction) {
  if (instruction.op >= Op::load && instruction.op <= Op::atomic) {
    return access(instruction);
  }
  issued_ += instruction.cost;
  switch (instruction.op) {
  case Op::jump:
  case Op::branch: return branch(instruction);
  case Op::wait: ++path_.next; return !awaits_results_ || wait_for_memory();
  case Op::fence:
    ++path_.next;
    block_.coalescer.bypass_cache();
    return !block_.coalescer.has_writes() || wait_for_memory();
  case Op::shuffle:
  case Op::ballot: return exchange(instruction);
  case Op::barrier:
    block_.arrived_true +=
        static_cast<unsigned>(std::popcount(true_lanes((*this)[instruction.a]) & path_.lanes));
    parked_.park({path_.next + 1, path_.lanes, Path::State::at_barrier});
    return switch_path();
  case Op::exit: alive_ &= ~path_.lanes; return switch_path();
  case Op::print:
  case Op::fail: print(instruction); break;
  default: read_state(instruction);
  }
  ++path_.next;
  return true;
}

bool Warp::wait_for_memory() {
  state_ = State::awaits_memory;
  return false;
}

void Warp::memory_answered() {
  awaits_results_ = has_loads_in_flight_ = false;
  state_ = state_ == State::awaits_memory ? State::ready : state_;
}

void Warp::pass_barrier() {
  if (state_ == State::at_barrier) {
    parked_.release(Path::State::at_barrier);
    state_ = State::ready;
    switch_path();
  }
}

bool Warp::branch(const Decoded& instruction) {
  const std::uint32_t from = path_.next;
  const LaneMask taken =
      instruction.op == Op::jump ? path_.lanes : path_.lanes & true_lanes((*this)[instruction.a]);
  if (taken != 0 && taken != path_.lanes) {
    parked_.park(
        {std::max(instruction.target(), instruction.other_target()),
         instruction.target() > instruction.other_target() ? taken : path_.lanes & ~taken});
    path_ = {std::min(instruction.target(), instruction.other_target()),
             path_.lanes & ~parked_.all().back().lanes};
  } else {
    path_.next = taken != 0 ? instruction.target() : instruction.other_target();
  }
  const bool loops = path_.next <= from;
  if (!parked_.empty()) {
    const bool yields =
        loops && std::exchange(has_polled_, false) && ++polls_ % polls_before_yield == 0;
    if (yields) {
      parked_.release(Path::State::yielded);
    }
    parked_.park({path_.next, path_.lanes, yields ? Path::State::yielded : Path::State::ready});
    switch_path();
  }
  return !loops || issued_ < turn_instructions || wait_for_memory();
}

bool Warp::switch_path() {
  exchange_among_parked(false);
  std::optional<Path> next = parked_.take_next();
  if (!next) {
    parked_.release(Path::State::yielded);
    next = parked_.take_next();
  }
  if (!next && exchange_among_parked(true)) {
    next = parked_.take_next();
  }
  if (!next) {
    state_ = parked_.empty() ? State::ended : State::at_barrier;
    return false;
  }
  path_ = *next;
  return true;
}

void Warp::read_state(const Decoded& instruction) {
  SpareRegister result;
  auto* values = lanes_of<std::uint32_t>(result.data());
  const unsigned axis = instruction.variant % 3U;
  if (instruction.op == Op::clock) {
    const Count cycles =
        block_.cycles + issued_ * block_.launch.device.timing.instruction_latency.value;
    std::fill_n(lanes_of<std::uint64_t>(result.data()), warp_lanes, cycles);
  } else if (instruction.op != Op::identify) {
    std::fill_n(values, warp_lanes,
                instruction.op == Op::active_mask ? path_.lanes : block_.barrier_count);
  } else if (Identity{instruction.variant} == Identity::lane) {
    std::iota(values, values + warp_lanes, 0U);
  } else if (Identity{instruction.variant} >= Identity::block_x) {
    std::fill_n(values, warp_lanes, block_.position[axis]);
  } else {
    std::ranges::copy(block_.launch.thread_ids[index_ * 3 + axis], values);
  }
  blend((*this)[instruction.to], result.data(), path_.lanes, instruction.op == Op::clock);
}

LaneMask Warp::named_lanes(const Decoded& instruction, LaneMask lanes) {
  const auto* masks = lanes_of<LaneMask>((*this)[instruction.c]);
  LaneMask named = 0;
  for_each_lane(lanes, [&](unsigned lane) { named |= masks[lane]; });
  return named & alive_;
}

bool Warp::exchange(const Decoded& instruction) {
  if (!parked_.empty() && (named_lanes(instruction, path_.lanes) & ~path_.lanes) != 0) {
    parked_.park({path_.next, path_.lanes, Path::State::converging});
    return switch_path();
  }
  finish_exchange(instruction, path_.lanes, (*this)[instruction.a], path_.lanes);
  ++path_.next;
  return true;
}

/// As since Volta, the lanes may meet at different instructions.
bool Warp::exchange_among_parked(bool forced) {
  const LaneMask present = parked_.lanes_that_are(Path::State::converging);
  if (present == 0) {
    return false;
  }
  SpareRegister values{};
  for (const Path& path : parked_.all()) {
    if (path.state == Path::State::converging) {
      blend(values.data(), (*this)[code_[path.next].a], path.lanes, false);
    }
  }
  for (Path& path : parked_.all()) {
    if (path.state == Path::State::converging &&
        (forced || (named_lanes(code_[path.next], path.lanes) & ~present) == 0)) {
      finish_exchange(code_[path.next], path.lanes, values.data(), present);
      path = {path.next + 1, path.lanes};
    }
  }
  return true;
}

void Warp::finish_exchange(const Decoded& instruction, LaneMask lanes, const std::byte* values,
                           LaneMask present) {
  auto* results = lanes_of<std::uint32_t>((*this)[instruction.to]);
  if (instruction.op == Op::ballot) {
    const LaneMask votes = true_lanes(values) & present;
    const auto* masks = lanes_of<LaneMask>((*this)[instruction.c]);
    for_each_lane(lanes, [&](unsigned lane) { results[lane] = votes & masks[lane]; });
    return;
  }
  const auto* sources = lanes_of<std::uint32_t>((*this)[instruction.b]);
  for_each_lane(lanes, [&](unsigned lane) {
    const unsigned source = sources[lane] % warp_lanes;
    results[lane] = has_lane(present, source) ? lanes_of<std::uint32_t>(values)[source] : 0;
  });
  ++block_.wavefronts;
}

void Warp::print(const Decoded& instruction) {
  for_each_lane(path_.lanes, [&](unsigned lane) {
    const ByteReader read = [&](Pointer at, Bytes size) { return read_on_chip(at, size, lane); };
    const Pointer text = lanes_of<Pointer>((*this)[instruction.a])[lane];
    if (instruction.op == Op::fail) {
      fail(lane, text != 0 ? "fails the assertion `" + string_at(text, read) + "`"
                           : "traps, or reaches code whose behaviour is undefined");
    }
    block_.launch.device.print(
        formatted(text, lanes_of<Pointer>((*this)[instruction.b])[lane], read));
  });
}

std::string Warp::place_of(unsigned lane) const {
  const Launch& launch = block_.launch;
  return fmt::format("{}: in kernel '{}', thread ({}) of block ({})",
                     launch.device.image.sites[code_[path_.next].site], launch.kernel.code.name,
                     fmt::join(position_of(index_ * warp_lanes + lane, launch.block_size), ", "),
                     fmt::join(block_.position, ", "));
}

void Warp::fail(unsigned lane, const std::string& what) const {
  device_error("gpu.sm", place_of(lane) + ' ' + what);
}

void Warp::fail_as_endless(Count limit) const {
  throw RunError({Status::stalled, "gpu.sm",
                  fmt::format("{} still runs, and no block has ended in {} instructions; raise "
                              "workload.instruction_limit if it will",
                              place_of(first_lane(path_.lanes)), limit)});
}

} // namespace laegis::cuda
