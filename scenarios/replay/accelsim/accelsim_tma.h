#pragma once

#include "scenarios/replay/accelsim/accelsim_fields.h"

namespace laegis::traces::accelsim {

/// Whether it is one of Hopper's Tensor Memory Accelerator, which move whole tiles.
bool is_tma(std::string_view opcode);

/// Reads what follows such an instruction's width, and sets its space, type and addresses.
void read_tma_transfer(Fields& fields, bool has_active_lane, Instruction& into);

} // namespace laegis::traces::accelsim
