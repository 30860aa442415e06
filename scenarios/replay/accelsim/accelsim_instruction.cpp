#include "scenarios/replay/accelsim/accelsim_instruction.h"

#include <fmt/format.h>

#include <bit>

namespace laegis::traces::accelsim {
namespace {

constexpr Bytes widest_access = 1_KiB;
constexpr Bytes window_size = 16_MiB;
constexpr Bytes register_size = 4_B;
constexpr std::size_t zero_register = 255;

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
                                 {"LDL", Space::local},
                                 {"STL", Space::local},
                                 {"LDC", Space::constant},
                                 {"ULDC", Space::constant}});

/// The words of one line, from left to right. `what` names the next one for an error.
class Fields {
public:
  Fields(std::string_view line, const LineReader& file) : rest_(trimmed(line)), file_(file) {}

  bool empty() const { return rest_.empty(); }

  std::string_view word(std::string_view what) {
    if (empty()) {
      refuse(fmt::format("the instruction is cut short: {} is missing", what));
    }
    const std::string_view found{rest_.begin(), std::ranges::find_if(rest_, is_blank)};
    rest_ = trimmed(rest_.substr(found.size()));
    return found;
  }

  template <class Integer = Count>
  Integer number(std::string_view what, int base = 10) {
    const std::string_view text = word(what);
    const std::optional<Integer> value = to_integer<Integer>(text, base);
    if (!value) {
      refuse(fmt::format("expected {}, and found {}", what, excerpt(text)));
    }
    return *value;
  }

  TraceAddr address() { return {number("an address", 16)}; }
  /// Adding it to an address wraps around, and so subtracts, if it is negative.
  Bytes distance(std::string_view what) { return {static_cast<Count>(number<std::int64_t>(what))}; }

  /// A count, and that many names.
  Registers registers(std::string_view what) {
    Registers found;
    for (Count left = number(what); left > 0; --left) {
      const std::string_view name = word("a register");
      const auto index = name[0] == 'R' ? to_integer<std::uint8_t>(name.substr(1)) : std::nullopt;
      found.set(index.value_or(zero_register));
    }
    return found.reset(zero_register);
  }

  [[noreturn]] void refuse(std::string_view cause) const { file_.refuse(cause); }

private:
  std::string_view rest_;
  const LineReader& file_;
};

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

void check_end(Fields& fields, const TraceFormat& format) {
  if (format.version >= 5 || (format.version == 4 && !fields.empty())) {
    fields.word("the immediate");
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
  into.sources = fields.registers("the number of source registers");
  into.width = Bytes{fields.number("the access width")};
  if (into.width > widest_access) {
    fields.refuse("the access width is past the limit of " + to_text(widest_access));
  }
  into.space = Space::none;
  into.addresses.clear();
  if (into.width > 0_B) {
    read_addresses(fields, mask, into.addresses);
  }
  check_end(fields, format);
  if (!into.addresses.empty()) {
    classify(into, format);
  }
  // The trace names only the first register of a wide load.
  for (Bytes filled = register_size; filled < into.width; filled += register_size) {
    into.results |= into.results << 1;
  }
}

} // namespace laegis::traces::accelsim
