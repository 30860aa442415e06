#include "models/abi/commands.h"
#include "models/abi/fault_entry.h"
#include "models/abi/page_table.h"
#include "tests/support/helpers.h"

namespace laegis::test {
namespace {

constexpr Word128 bit(unsigned index) { return Word128{1} << index; }

TEST_CASE("An IV Bank entry packs ID RV V D O R and CTR from bit 0 up") {
  const std::vector<std::pair<IvEntry, Word128>> layouts{{{.id = BlockId{0x7ffff}}, bit(19) - 1},
                                                         {{.rv = bit(77) - 1}, bit(96) - bit(19)},
                                                         {{.rv = 1}, bit(19)},
                                                         {{.valid = true}, bit(96)},
                                                         {{.dirty = true}, bit(97)},
                                                         {{.overflow = true}, bit(98)},
                                                         {{.rotate = true}, bit(99)},
                                                         {{.counter = 511}, bit(109) - bit(100)}};
  for (const auto& [entry, bits] : layouts) {
    CHECK(to_hex(bytes_of(entry.pack())) == to_hex(bytes_of(bits)));
    CHECK(to_hex(bytes_of(IvEntry::unpack(bits).pack())) == to_hex(bytes_of(bits)));
  }
}

TEST_CASE("PDE0 keeps the ID in bits 127 to 116 and 75 to 70 and 64") {
  constexpr std::array<unsigned, 19> places{64,  70,  71,  72,  73,  74,  75,  116, 117, 118,
                                            119, 120, 121, 122, 123, 124, 125, 126, 127};
  for (unsigned i = 0; i < places.size(); ++i) {
    CAPTURE(i);
    const BlockId id{1U << i};
    const mmu::Pde0 entry{0, mmu::Pde0::encode_id(id)};
    CHECK(same(bytes_of(entry), bytes_of(bit(places.at(i)))));
    CHECK(entry.id() == id);
  }
}

TEST_CASE("The ID and the table address in PDE0 leave each other alone") {
  constexpr GpuAddr table{0xf'ffff'ffff'f000};
  const BlockId id{GENERATE(0U, 0x7ffffU)};
  const mmu::Pde0 entry{~std::uint64_t{0}, mmu::pde(table) | mmu::Pde0::encode_id(id)};
  CHECK(entry.id() == id);
  CHECK(mmu::table_of(entry.high) == table);
  CHECK_FALSE(mmu::table_of(mmu::Pde0::encode_id(id)).has_value());
}

// The layout is that of clc369.h in NVIDIA's open driver, which counts in 32-bit words.
TEST_CASE("A fault entry has the layout of Volta to Hopper") {
  const FaultEntry fault{VirtAddr{0x7f12'3456'7abc}, AccessType::atomic, FaultType::read_only, 0x4f,
                         0x1'0000'0002ns};
  const auto words = std::bit_cast<std::array<std::uint32_t, 8>>(fault.pack());
  CHECK(words[2] == 0x3456'7000);
  CHECK(words[3] == 0x7f12);
  CHECK(words[4] == 2);
  CHECK(words[5] == 1);
  constexpr std::uint32_t replayable = 1U << 7;
  constexpr std::uint32_t valid = 1U << 31;
  CHECK(words[7] == (6 | replayable | 0x4f << 8 | 2 << 16 | valid));

  const FaultEntry back = FaultEntry::unpack(fault.pack());
  CHECK(back.page == VirtAddr{0x7f12'3456'7000});
  CHECK(back.pack() == fault.pack());
  CHECK_FALSE(FaultEntry::unpack({}).valid);
}

TEST_CASE("Fault and access types have the hardware's numbers") {
  const auto last_word = [](AccessType access, FaultType type) {
    return (FaultEntry{{}, access, type}.pack()[3] >> 32) & 0xf'001f;
  };
  CHECK(last_word(AccessType::read, FaultType::pde) == 0x0'0000);
  CHECK(last_word(AccessType::write, FaultType::pte) == 0x1'0002);
}

Buffer wire(const std::vector<std::uint64_t>& words) {
  const ByteView bytes = std::as_bytes(std::span{words});
  return {bytes.begin(), bytes.end()};
}

TEST_CASE("A command is its opcode and then its fields as 64-bit words") {
  Buffer push;
  cmd::encode(
      cmd::Decrypt{{{HostAddr{0xa}, GpuAddr{0xb}, VirtAddr{0xc}, Bytes{0xd}}, HostAddr{0xe}, 0xf}},
      push);
  cmd::encode(cmd::Replay{}, push);
  cmd::encode(cmd::Acquire{2, 77}, push);
  CHECK(to_hex(push) == to_hex(wire({3, 0xa, 0xb, 0xc, 0xd, 0xe, 0xf, 8, 13, 2, 77})));
}

TEST_CASE("Every command decodes and encodes again with the fields that it documents") {
  std::uint64_t opcode = 0;
  for (const cmd::Command& blank : cmd::all_commands()) {
    const std::string fields{cmd::info_of(blank).fields};
    CAPTURE(fields);
    std::vector<std::uint64_t> words{++opcode};
    for (auto i = fields.empty() ? 0 : std::ranges::count(fields, ',') + 1; i > 0; --i) {
      words.push_back(words.back() * 0x1'0001 + 1);
    }
    const std::vector decoded = cmd::decode(wire(words));
    REQUIRE(decoded.size() == 1);
    CHECK(decoded[0].index() == blank.index());
    Buffer again;
    cmd::encode(decoded[0], again);
    CHECK(same(again, wire(words)));
  }
  CHECK(opcode == std::variant_size_v<cmd::Command>);
}

TEST_CASE("A malformed push is a device error") {
  CHECK(is_refused("unknown opcode 0", [] { cmd::decode(wire({0})); }));
  CHECK(is_refused("unknown opcode",
                   [] { cmd::decode(wire({std::variant_size_v<cmd::Command> + 1})); }));
  CHECK(is_refused("ends inside a command", [] { cmd::decode(wire({13, 2})); }));
  CHECK(is_refused("ends inside a command", [] { cmd::decode(Buffer(3)); }));
}

} // namespace
} // namespace laegis::test
