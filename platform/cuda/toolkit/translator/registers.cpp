#include "platform/cuda/toolkit/translator/translator.h"

#include <llvm/ADT/SparseBitVector.h>

#include <queue>

namespace laegis::cuda {
namespace {

using Blocks = std::vector<std::vector<Instruction>>;
using RegisterSet = llvm::SparseBitVector<>;

bool is_own(RegisterId id) { return (id & uniform_bit) == 0; }

void mark_sources(const Instruction& instruction, RegisterSet& set) {
  for (const RegisterId id : {instruction.a, instruction.b, instruction.c}) {
    if (is_own(id)) {
      set.set(id);
    }
  }
}

void drop_unused(Blocks& blocks) {
  for (bool dropped = true; std::exchange(dropped, false);) {
    RegisterSet used;
    for (const auto& block : blocks) {
      for (const Instruction& instruction : block) {
        mark_sources(instruction, used);
      }
    }
    for (auto& block : blocks) {
      dropped |= std::erase_if(block, [&](const Instruction& each) {
                   return !has_effects(each.op) && !used.test(each.to);
                 }) > 0;
    }
  }
}

RegisterSet live_after(const std::vector<Instruction>& block,
                       const std::vector<RegisterSet>& live) {
  const Instruction& last = block.back();
  RegisterSet after;
  if (last.op == Op::jump || last.op == Op::branch) {
    after = live[last.target()];
  }
  if (last.op == Op::branch) {
    after |= live[last.other_target()];
  }
  return after;
}

/// At the start of each block.
std::vector<RegisterSet> live_registers(const Blocks& blocks) {
  std::vector<RegisterSet> live(blocks.size());
  for (bool grew = true; std::exchange(grew, false);) {
    for (std::size_t i = blocks.size(); i-- > 0;) {
      RegisterSet set = live_after(blocks[i], live);
      for (const Instruction& instruction : llvm::reverse(blocks[i])) {
        set.reset(instruction.to);
        mark_sources(instruction, set);
      }
      grew |= live[i] |= set;
    }
  }
  return live;
}

struct Lifetime {
  std::size_t first = SIZE_MAX;
  std::size_t last = 0;
};

std::vector<Lifetime> lifetimes_in(const Blocks& blocks, std::size_t registers) {
  const std::vector<RegisterSet> live = live_registers(blocks);
  std::vector<Lifetime> lifetimes(registers);
  std::size_t position = 0;
  const auto extend = [&](const auto& ids) {
    for (const RegisterId id : ids) {
      if (is_own(id)) {
        lifetimes[id] = {std::min(lifetimes[id].first, position), position};
      }
    }
  };
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    extend(live[i]);
    std::vector<RegisterId> arriving; // written as late as the wait, even if nothing reads them
    for (const Instruction& each : blocks[i]) {
      extend(std::array{each.to, each.a, each.b, each.c});
      if (each.op == Op::load || each.op == Op::load_volatile || each.op == Op::atomic) {
        arriving.push_back(each.to);
      } else if (each.op == Op::wait) {
        extend(std::exchange(arriving, {}));
      }
      ++position;
    }
    extend(live_after(blocks[i], live));
  }
  return lifetimes;
}

/// A linear scan. A result never shares a register with its own operands.
std::vector<RegisterId> offsets_for(const std::vector<Lifetime>& lifetimes,
                                    const std::vector<bool>& wide, std::uint32_t& size) {
  std::vector<RegisterId> order;
  for (RegisterId id = 0; id < lifetimes.size(); ++id) {
    if (lifetimes[id].first != SIZE_MAX) {
      order.push_back(id);
    }
  }
  std::ranges::stable_sort(order, {}, [&](RegisterId id) { return lifetimes[id].first; });
  std::vector<RegisterId> offsets(lifetimes.size());
  using End = std::pair<std::size_t, RegisterId>;
  std::priority_queue<End, std::vector<End>, std::greater<>> held;
  std::array<std::vector<RegisterId>, 2> spare;
  for (const RegisterId id : order) {
    for (; !held.empty() && held.top().first < lifetimes[id].first; held.pop()) {
      spare[wide[held.top().second] ? 1 : 0].push_back(offsets[held.top().second]);
    }
    std::vector<RegisterId>& pool = spare[wide[id] ? 1 : 0];
    if (pool.empty()) {
      pool.push_back(size);
      size += wide[id] ? wide_register_bytes : narrow_register_bytes;
    }
    offsets[id] = pool.back();
    pool.pop_back();
    held.emplace(lifetimes[id].last, id);
  }
  return offsets;
}

} // namespace

void allocate_registers(Blocks blocks, const std::vector<bool>& wide, KernelCode& code) {
  drop_unused(blocks);
  const std::vector<RegisterId> offsets =
      offsets_for(lifetimes_in(blocks, wide.size()), wide, code.register_bytes);
  std::vector<std::int64_t> starts;
  for (const auto& block : blocks) {
    starts.push_back(std::ssize(code.instructions));
    llvm::append_range(code.instructions, block);
  }
  for (Instruction& each : code.instructions) {
    for (RegisterId* id : {&each.to, &each.a, &each.b, &each.c}) {
      *id = is_own(*id) ? offsets[*id] : *id;
    }
    if (each.op == Op::jump || each.op == Op::branch) {
      each.immediate = starts[each.target()] | starts[each.other_target()] << 32;
    }
  }
}

} // namespace laegis::cuda
