#include "scenarios/replay/accelsim/accelsim_instruction.h"

#include "scenarios/replay/accelsim/accelsim_tma.h"

#include <bit>

namespace laegis::traces::accelsim {
namespace {

constexpr Bytes widest_access = 1_KiB;
constexpr Bytes window_size = 16_MiB;
constexpr Bytes register_size = 4_B;

struct MemoryOpcode {
  std::string_view name;
  Space space;
  AccessType type = AccessType::read;
  bool generic = false; // its address decides the space
};

constexpr auto memory_opcodes =
    std::to_array<MemoryOpcode>({{"LDG", Space::global},
                                 {"STG", Space::global, AccessType::write},
                                 {"ATOMG", Space::global, AccessType::atomic},
                                 {"REDG", Space::global, AccessType::atomic},
                                 {"LD", Space::global, AccessType::read, true},
                                 {"ST", Space::global, AccessType::write, true},
                                 {"ATOM", Space::global, AccessType::atomic, true},
                                 {"RED", Space::global, AccessType::atomic, true},
                                 {"LDGSTS", Space::global, AccessType::read, true},
                                 {"LDS", Space::shared},
                                 {"STS", Space::shared},
                                 {"ATOMS", Space::shared},
                                 {"LDSM", Space::shared},
                                 {"STSM", Space::shared},
                                 {"STAS", Space::shared},
                                 {"REDAS", Space::shared},
                                 {"SYNCS", Space::shared},
                                 {"LDL", Space::local},
                                 {"STL", Space::local},
                                 {"LDC", Space::constant},
                                 {"ULDC", Space::constant}});

bool is_contiguous(std::uint32_t mask) {
  return mask == 0 || std::countl_zero(mask) + std::popcount(mask) + std::countr_zero(mask) == 32;
}

void read_addresses(Fields& fields, std::uint32_t mask, std::vector<TraceAddr>& addresses) {
  enum Mode : Count { listed, strided, differences };
  const auto lanes = static_cast<Count>(std::popcount(mask));
  const Count mode = fields.number("the address mode");
  if (mode > differences) {
    fields.refuse(fmt::format("the address mode is {}, and not 0, 1 or 2", mode));
  }
  if (mode == strided && !is_contiguous(mask)) {
    fields.refuse("address mode 1 needs active lanes without a gap");
  }
  // A base stands there even if no lane is active, and it is the first lane's own address.
  TraceAddr address = mode == listed ? TraceAddr{} : fields.address();
  const Bytes stride = mode == strided ? fields.distance("the stride") : 0_B;
  for (Count lane = 0; lane < lanes; ++lane) {
    if (mode == listed) {
      address = fields.address();
    } else if (lane > 0) {
      address += mode == strided ? stride : fields.distance("an address difference");
    }
    addresses.push_back(address);
  }
}

Space space_of_generic(TraceAddr address, const TraceFormat& format) {
  const auto inside = [&](std::optional<TraceAddr> window) {
    return window && address - *window < window_size;
  };
  if (inside(format.shared_window)) {
    return Space::shared;
  }
  return inside(format.local_window) ? Space::local : Space::global;
}

void classify(Instruction& instruction, const TraceFormat& format) {
  const auto known = std::ranges::find(memory_opcodes, instruction.opcode, &MemoryOpcode::name);
  if (known == memory_opcodes.end()) {
    instruction.space = Space::unknown;
    return;
  }
  instruction.space = known->space;
  instruction.type = known->type;
  const TraceAddr first = instruction.addresses.front();
  // LDGSTS has two operands in memory, and one is an offset into shared memory.
  if (known->name == "LDGSTS" && Bytes{first.value} < window_size) {
    instruction.space = Space::shared;
  } else if (known->generic) {
    std::erase_if(instruction.addresses, [&](TraceAddr address) {
      return space_of_generic(address, format) != Space::global;
    });
    if (instruction.addresses.empty()) {
      instruction.space = space_of_generic(first, format);
    }
  }
}

void read_lanes(Fields& fields, std::uint32_t mask, const TraceFormat& format, Instruction& into) {
  if (into.width > widest_access) {
    fields.refuse("the access width is past the limit of " + to_text(widest_access));
  }
  read_addresses(fields, mask, into.addresses);
  if (into.addresses.empty()) {
    into.space = Space::inactive;
  } else {
    classify(into, format);
  }
  // The trace names only the first register of a wide load.
  for (Bytes filled = register_size; filled < into.width; filled += register_size) {
    into.results |= into.results << 1;
  }
}

/// Tracers wrote version 5 both before and after they learnt of Hopper, so the line must tell.
bool has_gmma_flag(const Fields& fields, const TraceFormat& format, std::string_view opcode) {
  constexpr Count flag_width_and_immediate = 3;
  return format.version >= 5 && opcode.find("GMMA") != std::string_view::npos &&
         fields.words_left() >= flag_width_and_immediate && fields.peek().size() == 1 &&
         fields.peek() <= "1";
}

void read_access(Fields& fields, std::uint32_t mask, const TraceFormat& format, Instruction& into) {
  into.width = Bytes{fields.number("the access width")};
  into.space = Space::none;
  into.addresses.clear();
  const bool tma_opcode = is_tma(into.opcode);
  into.is_tma = tma_opcode && (format.version >= 6 || fields.peek().starts_with("0x"));
  if (into.is_tma) {
    read_tma_transfer(fields, mask != 0, into);
  } else if (into.width > 0_B) {
    read_lanes(fields, mask, format, into);
  } else if (tma_opcode && mask != 0) {
    into.space = Space::unknown; // an older tracer did not record what it moved
  }
}

void skip_register_values(Fields& fields) {
  for (Count left = fields.named_registers(); left > 0; --left) {
    const Count values = fields.number("the number of a register's values");
    if (values != 1 && values != warp_size) {
      fields.refuse(fmt::format("a register has {} values, and not 1 or {}", values, warp_size));
    }
    for (Count lane = 0; lane < values; ++lane) {
      fields.number("a register's value", 16);
    }
  }
}

/// None of these moves memory, but a wrong number of them shows that the addresses were misread.
void skip_operands(Fields& fields) {
  if (fields.at_register_values()) {
    fields.refuse_missing("the immediate");
  }
  fields.word("the immediate");
  if (to_integer<std::int64_t>(fields.peek()) || to_integer<Count>(fields.peek())) {
    fields.word("the second immediate");
  }
  if (fields.at_register_values() && fields.word("") == "Val") {
    skip_register_values(fields);
  }
}

void check_end(Fields& fields, const TraceFormat& format) {
  if (format.version >= 5 || (format.version == 4 && !fields.empty())) {
    skip_operands(fields);
  }
  if (!fields.empty()) {
    fields.refuse(fmt::format("{} is left over after an instruction of tracer version {}",
                              excerpt(fields.word("")), format.version));
  }
}

} // namespace

void parse_instruction(std::string_view line, const TraceFormat& format, const LineReader& file,
                       Instruction& into) {
  Fields fields{line, file};
  if (format.version < 3) {
    for (const char* what : {"the block's x", "the block's y", "the block's z", "the warp"}) {
      fields.number(what);
    }
  }
  if (format.line_numbers) {
    fields.number("the source line");
  }
  fields.number("the PC", 16);
  const auto mask = fields.number<std::uint32_t>("the mask of 32 lanes", 16);
  into.results = fields.registers("the number of destination registers");
  const std::string_view opcode = fields.word("the opcode");
  into.opcode = opcode.substr(0, opcode.find('.'));
  into.modifiers = opcode.substr(into.opcode.size());
  into.sources = fields.registers("the number of source registers");
  if (has_gmma_flag(fields, format, into.opcode)) {
    fields.word("the GMMA flag");
  }
  read_access(fields, mask, format, into);
  check_end(fields, format);
}

} // namespace laegis::traces::accelsim
