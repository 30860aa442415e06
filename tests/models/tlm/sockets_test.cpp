#include "models/tlm/direct_port.h"
#include "models/tlm/register_file.h"
#include "models/tlm/router.h"
#include "tests/models/bench.h"

namespace laegis::test {
namespace {

constexpr Register status{"STATUS", 0x00, Register::Access::read, ""};
constexpr Register control{"CONTROL", 0x08, Register::Access::read_write, ""};
constexpr Register kick{"KICK", 0x10, Register::Access::write, ""};

struct RegisterRig : Bench {
  RegisterRig() {
    const auto get = [this] { return value; };
    const auto set = [this](std::uint64_t written) {
      value = written;
      written_at = global_time();
    };
    registers.add(status, get);
    registers.add(control, get, set);
    registers.add(kick, {}, set);
  }

  std::uint64_t value = 1;
  Time written_at{};
  RegisterFile registers{"registers"};
  Tester cpu{registers};
};

TEST_CASE("A register access waits for its own time before it sees or changes the device") {
  RegisterRig rig;
  rig.spawn([&] {
    catch_up_to(2us);
    rig.value = 2;
  });
  rig.run([&] {
    CHECK(rig.cpu.get(status, 3us) == 2);
    rig.cpu.set(control, 7, 4us);
    CHECK(rig.value == 7);
    CHECK(rig.written_at == 4us);
  });
}

TEST_CASE("A register file refuses what its map does not allow") {
  RegisterRig rig;
  CHECK_THROWS_AS(rig.registers.add_constant(control, 0), std::logic_error);
  rig.run([&] {
    CHECK(is_refused("does not allow", [&] { rig.cpu.set(status, 5); }));
    CHECK(is_refused("does not allow", [&] { rig.cpu.get(kick); }));
    CHECK(is_refused("no 64-bit register", [&] { rig.cpu.fetch(0x18, 8_B); }));
    CHECK(is_refused("no 64-bit register", [&] { rig.cpu.fetch(control.offset, 4_B); }));
    CHECK_FALSE(rig.cpu.is_granted_dmi());
  });
}

TEST_CASE("Debug transport reads a register but cannot write one") {
  RegisterRig rig;
  rig.run([&] {
    std::uint64_t word = 9;
    CHECK_FALSE(rig.cpu.debug(tlm::TLM_WRITE_COMMAND, control.offset, writable_bytes_of(word)));
    CHECK(rig.cpu.debug(tlm::TLM_READ_COMMAND, control.offset, writable_bytes_of(word)));
    CHECK(word == 1);
  });
}

TEST_CASE("A target serves a bare payload and refuses byte enables and streaming") {
  Bench bench;
  FakeMemory memory{4_KiB, 10ns};
  Tester stranger{memory.port};
  bench.run([&] {
    std::array<unsigned char, 4> data{1, 2, 3, 4};
    Payload payload;
    payload.set_write();
    payload.set_data_ptr(data.data());
    payload.set_data_length(4);
    sc_core::sc_time delay = to_sc(5ns);
    const auto response = [&](unsigned streaming_width, unsigned char* byte_enables) {
      payload.set_streaming_width(streaming_width);
      payload.set_byte_enable_ptr(byte_enables);
      stranger->b_transport(payload, delay);
      return payload.get_response_status();
    };
    CHECK(response(2, nullptr) == tlm::TLM_BURST_ERROR_RESPONSE);
    CHECK(response(4, data.data()) == tlm::TLM_BYTE_ENABLE_ERROR_RESPONSE);
    CHECK(memory.visits.empty());
    CHECK(response(4, nullptr) == tlm::TLM_OK_RESPONSE);
    CHECK(memory.get<std::uint32_t>(0) == 0x04030201);
    CHECK(from_sc(delay) == 15ns);
  });
}

struct RouterRig : Bench {
  FakeMemory low{16_KiB, 10ns};
  FakeMemory high{16_KiB, 20ns};
  Router router{"router", {{0x1000, 4_KiB, &low.port}, {0x2000, 4_KiB, &high.port}}};
  Tester cpu{router.in};
};

TEST_CASE("A router passes an access unchanged to the window that holds it") {
  RouterRig rig;
  rig.run([&] {
    CHECK(rig.cpu.read_ns(0x1ff8, 8_B, 1us) == about(10));
    CHECK(rig.cpu.write_ns(0x2000, 8_B, 1us) == about(20));
    CHECK(rig.low.visits.at(0).address == 0x1ff8);
    CHECK(rig.high.visits.at(0).address == 0x2000);
  });
}

TEST_CASE("A router refuses an access that no one window holds") {
  RouterRig rig;
  rig.run([&] {
    for (const std::uint64_t address : {0xffcUL, 0x1ffcUL, 0x3000UL, ~0UL - 3}) {
      CAPTURE(address);
      CHECK(is_refused("nothing answers", [&] { rig.cpu.fetch(address, 8_B); }));
    }
  });
}

TEST_CASE("A router passes debug transport on as such and denies DMI") {
  RouterRig rig;
  rig.high.put(0x2010, bytes_of(42));
  rig.run([&] {
    int word = 0;
    CHECK(rig.cpu.debug(tlm::TLM_READ_COMMAND, 0x2010, writable_bytes_of(word)));
    CHECK(word == 42);
    CHECK(rig.high.visits.empty());
    CHECK_FALSE(rig.cpu.debug(tlm::TLM_READ_COMMAND, 0x3000, writable_bytes_of(word)));
    CHECK_FALSE(rig.cpu.is_granted_dmi());
  });
}

struct DirectRig : Bench {
  DirectRig() { port.bind(memory.port); }

  /// Moves two bytes that lie in different pages.
  Time transfer(AccessType type, std::array<std::byte, 2>& bytes) {
    const std::array extents{Extent{0x10, 1_B, &bytes[0]}, Extent{0x1010, 1_B, &bytes[1]}};
    return port.transfer(
        extents, type, [](std::byte* element, const std::byte* operand) { *element |= *operand; },
        1us);
  }

  void check_write_then_atomic_then_read() {
    std::array bytes{std::byte{0x01}, std::byte{0x02}};
    CHECK(transfer(AccessType::write, bytes) == 1010ns);
    bytes = {std::byte{0x30}, std::byte{0x40}};
    transfer(AccessType::atomic, bytes);
    CHECK(transfer(AccessType::read, bytes) == 1010ns);
    CHECK(to_hex(bytes) == "3142");
    CHECK(to_hex(memory.bytes(0x100f, 3_B)) == "004200");
  }

  FakeMemory memory{8_KiB, 10ns};
  DirectPort port{"port"};
};

TEST_CASE("A direct port needs no transaction where it has DMI") {
  DirectRig rig;
  rig.run([&] {
    rig.check_write_then_atomic_then_read();
    CHECK(rig.memory.visits.empty());
  });
}

TEST_CASE("A direct port does the same by transactions where it has no DMI") {
  DirectRig rig;
  rig.memory.allows_dmi = false;
  rig.run([&] {
    rig.check_write_then_atomic_then_read();
    CHECK(rig.memory.visits.size() == 2 + 4 + 2);
  });
}

TEST_CASE("A direct port gives up its pointer when the memory takes it back") {
  DirectRig rig;
  rig.run([&] {
    std::array<std::byte, 2> bytes{};
    rig.transfer(AccessType::read, bytes);
    rig.memory.allows_dmi = false;
    rig.memory.port->invalidate_direct_mem_ptr(0, 0x1fff);
    rig.transfer(AccessType::read, bytes);
    CHECK(rig.memory.visits.size() == 2);
  });
}

} // namespace
} // namespace laegis::test
