#include "scenarios/replay/accelsim/accelsim_tma.h"

namespace laegis::traces::accelsim {
namespace {

constexpr Bytes largest_transfer = 16_MiB;

struct TmaOpcode {
  std::string_view name;
  AccessType type;
};

constexpr auto tma_opcodes = std::to_array<TmaOpcode>({{"UTMALDG", AccessType::read},
                                                       {"UTMAPF", AccessType::read},
                                                       {"UTMASTG", AccessType::write},
                                                       {"UTMAREDG", AccessType::atomic},
                                                       {"UBLKCP", AccessType::read},
                                                       {"UBLKPF", AccessType::read},
                                                       {"UBLKRED", AccessType::atomic}});

/// A bulk copy's modifiers name its destination and then its source: global or shared.
bool goes(const Instruction& instruction, std::string_view direction) {
  return instruction.modifiers.find(direction) != std::string_view::npos;
}

/// The tracer counts every element, but writes only those that lie in global memory.
struct Elements {
  Count announced;
  Count global;
};

void read_listed_elements(Fields& fields, Elements elements, std::vector<TraceAddr>& addresses) {
  while (addresses.size() < elements.global ||
         (addresses.size() < elements.announced && fields.peek().starts_with("0x"))) {
    addresses.push_back(fields.address());
  }
}

void read_element_differences(Fields& fields, TraceAddr address, Elements elements,
                              std::vector<TraceAddr>& addresses) {
  // Differences look like the two immediates after them, so only their number tells.
  const bool only_global = elements.global < elements.announced &&
                           fields.words_left() <= std::max<Count>(elements.global, 1) + 1 &&
                           (elements.announced > 1 || address.value == 0);
  for (Count index = 0; index < (only_global ? elements.global : elements.announced); ++index) {
    address += index > 0 ? fields.distance("an address difference") : 0_B;
    addresses.push_back(address);
  }
}

void read_elements(Fields& fields, Bytes out_of_bounds, bool within_shared, Instruction& into) {
  enum Mode : Count { listed = 3, differences };
  const Count mode = fields.number("the address mode");
  if (mode != listed && mode != differences) {
    fields.refuse(fmt::format("the address mode of a TMA transfer is {}, and not 3 or 4", mode));
  }
  const TraceAddr base = mode == listed ? TraceAddr{} : fields.address();
  const Count count = fields.number("the number of addresses");
  const Bytes width = std::max(into.width, 1_B);
  if (count > largest_transfer / width) {
    fields.refuse("the TMA transfer is past the limit of " + to_text(largest_transfer));
  }
  const Count elsewhere = within_shared ? count : std::min(count, out_of_bounds / width);
  if (const Elements elements{count, count - elsewhere}; mode == listed) {
    read_listed_elements(fields, elements, into.addresses);
  } else {
    read_element_differences(fields, base, elements, into.addresses);
  }
}

} // namespace

bool is_tma(std::string_view opcode) {
  return opcode.starts_with('U') && std::ranges::count(tma_opcodes, opcode, &TmaOpcode::name) > 0;
}

void read_tma_transfer(Fields& fields, bool has_active_lane, Instruction& into) {
  fields.number("the barrier's address", 16);
  // A multicast reads global memory once, however many blocks receive the tile.
  if (fields.flag("the multicast flag")) {
    fields.number("the multicast mask", 16);
  }
  fields.number("the number of bytes");
  const Bytes out_of_bounds{fields.number("the number of bytes out of bounds")};
  const bool within_shared = goes(into, ".S.S");
  read_elements(fields, out_of_bounds, within_shared, into);

  into.type = into.opcode == "UBLKCP" && goes(into, ".G.S")
                  ? AccessType::write
                  : std::ranges::find(tma_opcodes, into.opcode, &TmaOpcode::name)->type;
  if (has_active_lane && within_shared) {
    into.space = Space::shared;
  } else if (!has_active_lane || into.addresses.empty()) {
    into.space = Space::inactive;
  } else if (into.width == 0_B) {
    fields.refuse("the TMA transfer has addresses, but a width of 0");
  } else {
    into.space = Space::global;
  }
}

} // namespace laegis::traces::accelsim
