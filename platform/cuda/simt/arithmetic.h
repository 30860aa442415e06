#pragma once

#include "models/abi/kernel.h"
#include "platform/cuda/simt/lanes.h"

namespace laegis::cuda {

/// Works on all 32 lanes, whatever they hold, and never traps. `to` is none of the operands.
using LaneFunction = void (*)(std::byte* to, const std::byte* a, const std::byte* b,
                              const std::byte* c, std::int64_t immediate);

/// Null unless the instruction is lanewise.
LaneFunction lane_function_of(const Instruction& instruction);

/// It leaves the element's old value in the operand's place. A compare-and-swap finds what to
/// compare with after the operand.
AtomicOp atomic_function_of(const Instruction& instruction);

/// Copies these lanes of a register.
void blend(std::byte* to, const std::byte* from, LaneMask mask, bool is_wide);
LaneMask true_lanes(const std::byte* predicate);

} // namespace laegis::cuda
