#include "platform/cuda/simt/warp.h"

#include <fmt/format.h>

namespace laegis::cuda {
namespace {

/// A block waits for its accesses once it has this many runs in flight.
constexpr std::size_t most_in_flight = 16384;
constexpr std::uint64_t line_bytes = 128;
constexpr unsigned banks = 32;

constexpr Pointer window_of(Pointer pointer) { return pointer & ~(window::reach - 1); }
constexpr std::uint8_t width_of(const Instruction& each) { return is_wide(each.type) ? 8 : 4; }
constexpr std::uint8_t element_of(const Instruction& each) {
  return each.op == Op::atomic ? width_of(each) : each.variant;
}
constexpr bool is_load(const Instruction& each) { return each.op <= Op::load_volatile; }

/// Shared memory gives one word from each bank in a cycle. Lanes that load or store the same word
/// share that cycle, but their atomics take turns.
Count bank_cycles(const Lanes<Pointer>& addresses, LaneMask lanes, bool is_atomic) {
  std::array<Pointer, banks> last_word{};
  std::array<std::uint8_t, banks> words{};
  for_each_lane(lanes, [&](unsigned lane) {
    const Pointer word = addresses[lane] / 4;
    if (std::exchange(last_word[word % banks], word) != word || is_atomic) {
      ++words[word % banks];
    }
  });
  return std::ranges::max(words);
}

/// Constant memory gives one address in a cycle.
Count distinct_among(Lanes<Pointer> addresses) {
  std::ranges::sort(addresses);
  return warp_lanes - std::ranges::unique(addresses).size();
}

bool has_one_step(const Lanes<Pointer>& addresses, Pointer step) {
  Pointer differs = 0;
  for (unsigned lane = 0; lane + 1 < warp_lanes; ++lane) {
    differs |= addresses[lane + 1] - addresses[lane] - step;
  }
  return differs == 0;
}

/// The first lane, up to `limit`, that is not one step on from the last.
unsigned end_of_run(const Lanes<Pointer>& addresses, unsigned first, unsigned limit, Pointer step) {
  unsigned end = limit - first == warp_lanes && has_one_step(addresses, step) ? limit : first + 1;
  while (end < limit && addresses[end] == addresses[end - 1] + step) {
    ++end;
  }
  return end;
}

void copy_element(std::byte* to, const std::byte* from, std::size_t size) {
  size == 4 ? std::memcpy(to, from, 4) : std::memcpy(to, from, size);
}

} // namespace

bool Warp::access(const Decoded& instruction) {
  const Addresses addresses = addresses_of(instruction, path_.lanes);
  if (addresses.highest >= window::global) {
    // The coalescer's order would put this write before an access that it follows.
    const Coalescer& coalescer = block_.coalescer;
    const bool would_overtake =
        !is_load(instruction) &&
        (has_loads_in_flight_ || (instruction.op == Op::store && coalescer.has_atomics()));
    if (would_overtake || coalescer.size() >= most_in_flight) {
      return wait_for_memory();
    }
  }
  access_alike(instruction, addresses);
  if (instruction.op == Op::load_volatile || instruction.op == Op::atomic) {
    has_polled_ = true;
    block_.coalescer.bypass_cache();
  }
  issued_ += instruction.cost;
  ++path_.next;
  return true;
}

Warp::Addresses Warp::addresses_of(const Decoded& instruction, LaneMask lanes) {
  const auto* bases = lanes_of<Pointer>((*this)[instruction.a]);
  const auto offset = static_cast<Pointer>(instruction.immediate);
  const Pointer first = bases[first_lane(lanes)] + offset;
  Addresses addresses;
  addresses.lanes = lanes;
  for (unsigned lane = 0; lane < warp_lanes; ++lane) {
    addresses.of_lane[lane] = bases[lane] + offset;
  }
  for_each_lane(~lanes, [&](unsigned lane) { addresses.of_lane[lane] = first; });

  // Lanes mostly ascend, which takes no comparison of 64 bits to see. Addresses have fewer than 63.
  const Lanes<Pointer>& at = addresses.of_lane;
  Pointer descents = at[0] | at.back();
  for (unsigned lane = 0; lane + 1 < warp_lanes; ++lane) {
    descents |= (at[lane + 1] - at[lane]) | at[lane];
  }
  addresses.lowest = at[0];
  addresses.highest = at.back();
  for (unsigned lane = 0; descents >> 63 != 0 && lane < warp_lanes; ++lane) {
    addresses.lowest = std::min(addresses.lowest, at[lane]);
    addresses.highest = std::max(addresses.highest, at[lane]);
  }
  return addresses;
}

/// One check serves all the lanes if they are in one allocation or window. If not, each goes alone.
void Warp::access_alike(const Decoded& instruction, const Addresses& addresses) {
  const Bytes reach{addresses.highest - addresses.lowest + element_of(instruction)};
  const unsigned first = first_lane(addresses.lanes);
  const Pointer window = window_of(addresses.lowest);
  if (is_global(addresses.lowest) && is_global(addresses.highest)) {
    if (const Allocation* found = block_.launch.device.find(addresses.lowest, reach)) {
      access_global(instruction, addresses, *found);
      return;
    }
  } else if (window == window_of(addresses.highest) &&
             (is_load(instruction) || window == window::shared || window == window::local)) {
    const ByteSpan memory = on_chip(window, 0);
    if (addresses.lowest - window + reach.value <= memory.size()) {
      access_on_chip(instruction, addresses, memory);
      return;
    }
  }
  if (std::has_single_bit(addresses.lanes)) {
    fail_access(instruction, addresses.lowest, first);
  }
  for_each_lane(addresses.lanes, [&](unsigned lane) {
    access_alike(instruction, addresses_of(instruction, 1U << lane));
  });
}

void Warp::access_global(const Decoded& instruction, const Addresses& addresses,
                         const Allocation& allocation) {
  const std::uint8_t width = width_of(instruction);
  const std::uint8_t element = element_of(instruction);
  const Lanes<Pointer>& at = addresses.of_lane;
  Coalescer& coalescer = block_.coalescer;
  block_.launch.device.accesses += static_cast<Count>(std::popcount(addresses.lanes));
  const bool has_result = instruction.to != zero_register;
  awaits_results_ = awaits_results_ || has_result;
  has_loads_in_flight_ = has_loads_in_flight_ || is_load(instruction);

  if (instruction.op == Op::atomic) {
    const AtomicOp function = atomic_function_of(instruction);
    const bool compares = AtomicKind{instruction.variant} == AtomicKind::compare_exchange;
    for_each_lane(addresses.lanes, [&](unsigned lane) {
      const std::size_t offset = std::size_t{lane} * width;
      coalescer.atomic(allocation.address_of(at[lane]), function,
                       {(*this)[instruction.b] + offset, width},
                       {(*this)[instruction.c] + offset, compares ? width : 0U},
                       has_result ? (*this)[instruction.to] + offset : nullptr);
    });
    ++block_.wavefronts;
    return;
  }

  std::byte* values = (*this)[is_load(instruction) ? instruction.to : instruction.b];
  Count lines = 0;
  Pointer last_line = 0;
  for (LaneMask left = addresses.lanes; left != 0;) {
    const unsigned first = first_lane(left);
    const unsigned limit = first + static_cast<unsigned>(std::countr_one(left >> first));
    const bool is_broadcast = first + 1 < limit && at[first + 1] == at[first];
    const Pointer step = is_broadcast ? 0 : element;
    const unsigned end = end_of_run(at, first, limit, step);
    const Coalescer::Run run{allocation.address_of(at[first]),
                             values + std::size_t{first} * width,
                             static_cast<std::uint8_t>(end - first),
                             element,
                             width,
                             is_broadcast};
    is_load(instruction) ? coalescer.load(run) : coalescer.store(run);
    const Pointer line = at[first] / line_bytes;
    lines += at[end - 1] / line_bytes - line + (line != last_line ? 1 : 0);
    last_line = at[end - 1] / line_bytes;
    left = end < warp_lanes ? left >> end << end : 0;
  }
  block_.wavefronts += instruction.cost * lines;
}

void Warp::access_on_chip(const Decoded& instruction, const Addresses& addresses, ByteSpan memory) {
  const std::size_t width = width_of(instruction);
  const std::size_t element = element_of(instruction);
  const Pointer window = window_of(addresses.lowest);
  const std::size_t lane_stride = window == window::local ? memory.size() : 0;
  const auto cell = [&](unsigned lane) {
    return memory.data() + lane * lane_stride + (addresses.of_lane[lane] - window);
  };
  std::byte* results = (*this)[instruction.to];
  const std::byte* operands = (*this)[instruction.b];
  if (instruction.op != Op::atomic && element == width && lane_stride == 0 &&
      addresses.lanes == all_lanes && has_one_step(addresses.of_lane, element)) {
    is_load(instruction) ? std::memcpy(results, cell(0), warp_lanes * width)
                         : std::memcpy(cell(0), operands, warp_lanes * width);
  } else if (is_load(instruction) && width == 4 && element == 4 && lane_stride == 0) {
    Lanes<std::uint32_t> words;
    for (unsigned lane = 0; lane < warp_lanes; ++lane) {
      std::memcpy(&words[lane], &memory[addresses.of_lane[lane] - window], 4);
    }
    blend(results, std::as_bytes(std::span{words}).data(), addresses.lanes, false);
  } else if (is_load(instruction)) {
    for_each_lane(addresses.lanes, [&](unsigned lane) {
      if (element < width) {
        std::memset(results + lane * width, 0, width);
      }
      copy_element(results + lane * width, cell(lane), element);
    });
  } else if (instruction.op == Op::store) {
    for_each_lane(addresses.lanes, [&](unsigned lane) {
      copy_element(cell(lane), operands + lane * width, element);
    });
  } else {
    const AtomicOp function = atomic_function_of(instruction);
    for_each_lane(addresses.lanes, [&](unsigned lane) {
      std::array<std::byte, 16> given{};
      std::memcpy(given.data(), operands + lane * width, width);
      std::memcpy(&given[width], (*this)[instruction.c] + lane * width, width);
      function(cell(lane), given.data());
      if (instruction.to != zero_register) {
        std::memcpy(results + lane * width, given.data(), width);
      }
    });
  }
  if (instruction.cost > 0) {
    block_.wavefronts += cycles_on_chip(instruction, addresses);
  }
}

Count Warp::cycles_on_chip(const Decoded& instruction, const Addresses& addresses) {
  const Pointer spread = addresses.highest - addresses.lowest;
  const bool is_atomic = instruction.op == Op::atomic;
  switch (window_of(addresses.lowest)) {
  case window::shared:
    return is_atomic || spread >= line_bytes
               ? bank_cycles(addresses.of_lane, addresses.lanes, is_atomic)
               : 1;
  case window::local: return 1;
  default: return spread > 0 ? distinct_among(addresses.of_lane) : 0; // an operand, if uniform
  }
}

ByteSpan Warp::on_chip(Pointer pointer, unsigned lane) {
  Launch& launch = block_.launch;
  const std::size_t local = launch.kernel.code.local_bytes;
  const std::string& literals = launch.device.image.literals;
  switch (window_of(pointer)) {
  case window::shared: return block_.shared_memory;
  case window::local: return ByteSpan{local_memory_}.subspan(lane * local, local);
  case window::parameters: return launch.parameters;
  case window::constants: return launch.constants;
  case window::literals: // which only loads reach
    return std::as_writable_bytes(std::span{const_cast<char*>(literals.data()), literals.size()});
  default: return {};
  }
}

const std::byte* Warp::read_on_chip(Pointer pointer, Bytes size, unsigned lane) {
  const ByteSpan memory = on_chip(pointer, lane);
  const std::size_t offset = pointer - window_of(pointer);
  if (offset + size.value > memory.size()) {
    fail(lane, is_global(pointer) ? "prints a string in global memory, which is not supported"
                                  : "gives printf too few arguments, or a bad string");
  }
  return &memory[offset];
}

void Warp::fail_access(const Decoded& instruction, Pointer pointer, unsigned lane) {
  const Bytes size{element_of(instruction)};
  const Allocations& allocations = block_.launch.device.allocations;
  if (const Allocation* found = allocations.holding(pointer, size)) {
    fail(lane, found->space == Space::pinned
                   ? "accesses pinned host memory, which is not modelled; use managed memory"
                   : fmt::format("accesses the memory of device {}, without peer access to it",
                                 found->gpu));
  }
  // A negative index lands at the top of the window below.
  const Pointer window = window_of(pointer + window::reach / 2);
  std::string where = allocations.describe(pointer);
  if (window >= window::shared && window <= window::literals) {
    constexpr std::array names{"shared memory", "local arrays", "arguments", "constant memory",
                               "literals"};
    where = fmt::format("at byte {} of its {} bytes of {}",
                        static_cast<std::int64_t>(pointer - window), on_chip(window, lane).size(),
                        names.at((window - window::shared) / window::reach));
  }
  fail(lane, fmt::format("{} {} bytes out of bounds, {}", is_load(instruction) ? "reads" : "writes",
                         size.value, where));
}

} // namespace laegis::cuda
