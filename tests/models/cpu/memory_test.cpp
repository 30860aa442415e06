#include "models/cpu/encryption/memory_encryption.h"
#include "models/cpu/memory/memory_controller.h"
#include "models/tlm/host_memory.h"
#include "tests/models/bench.h"
#include "tests/support/oracle.h"

namespace laegis::test {
namespace {

struct DramRig : Bench {
  std::unique_ptr<Memory> dram = host_memory_seam.make(context.config, "dram", context);
  Tester port{dram->port()};
};

TEST_CASE("DRAM starts as zeros and keeps what is written up to its last byte") {
  DramRig rig;
  rig.run([&] {
    const Buffer bytes = random_bytes(5000_B, 1);
    const std::uint64_t last = (512_GiB).value - bytes.size();
    CHECK(all_zero(rig.port.fetch(last, 5000_B)));
    rig.port.write(last, bytes, {});
    CHECK(same(rig.port.fetch(last, 5000_B), bytes));
    CHECK(is_refused("past the end", [&] { rig.port.fetch(last + 1, 5000_B); }));
    CHECK_FALSE(rig.port.is_granted_dmi());
  });
}

TEST_CASE("DRAM accesses share its bandwidth and overlap their latency") {
  DramRig rig;
  rig.run([&] {
    Buffer bytes(3000);
    CHECK(rig.port.debug(tlm::TLM_READ_COMMAND, 0, bytes));
    CHECK(rig.port.read_ns(0, 3000_B, {}) == about(80 + 10));
    CHECK(rig.port.write_ns(0x8000, 3000_B, {}) == about(80 + 20));
  });
}

TEST_CASE("A page stays elided until real bytes or zeros replace it") {
  DramRig rig;
  rig.run([&] {
    PageBuffer page{};
    for (const Content replacement : {Content::bytes, Content::zeros}) {
      rig.port.write(0, page, {}, {.content = Content::elided});
      CHECK(rig.port.read(0, page, {}).content == Content::elided);
      CHECK(rig.port.read(0x1000, page, {}).content == Content::bytes);
      rig.port.write(0, page, {}, {.content = replacement});
      CHECK(rig.port.read(0, page, {}).content == Content::bytes);
    }
  });
}

constexpr Bytes memory_size = 32_KiB;
constexpr Attributes keyed{.key_id = 1};
constexpr Attributes keyed_zeros{.content = Content::zeros, .key_id = 1};

struct EncryptionRig : Bench {
  EncryptionRig() { engine->memory.bind(dram.port); }

  bool dram_holds_xts_of(std::uint64_t address, ByteView plaintext, int key_id = 1) {
    const Key key = context.secret("tme-mk " + std::to_string(key_id));
    return same(dram.bytes(address, size_of(plaintext)),
                oracle::xts_lines(key, address, plaintext));
  }

  FakeMemory dram{memory_size, 100ns};
  std::unique_ptr<MemoryEncryption> engine =
      memory_encryption_seam.make(context.config, "tme", context, memory_size);
  Tester port{engine->in};
};

TEST_CASE("TME-MK leaves XTS ciphertext in DRAM under a key for each KeyID") {
  EncryptionRig rig;
  rig.run([&] {
    const Buffer plaintext = random_bytes(8_KiB, 1);
    rig.port.write(0x1040, plaintext, {}, keyed);
    CHECK(rig.dram_holds_xts_of(0x1040, plaintext));
    CHECK(same(rig.port.fetch(0x1040, 8_KiB, keyed), plaintext));
    CHECK_FALSE(same(rig.port.fetch(0x1040, 8_KiB, {.key_id = 2}), plaintext));
    rig.port.write(0x1040, plaintext, {}, {.key_id = 2});
    CHECK(rig.dram_holds_xts_of(0x1040, plaintext, 2));
    CHECK_FALSE(rig.port.is_granted_dmi());
  });
}

TEST_CASE("TME-MK adds 40 cycles and a write of part of a line reads it first") {
  EncryptionRig rig;
  rig.run([&] {
    constexpr double cipher_ns = 40 / 2.1;
    CHECK(rig.port.read_ns(0, page_size, {}, keyed) == about(100 + cipher_ns));
    CHECK(rig.port.write_ns(0, 64_B, {}, keyed) == about(100 + cipher_ns));
    CHECK(rig.port.write_ns(8, 8_B, {}, keyed) == about(200 + cipher_ns));
  });
}

TEST_CASE("Shared pages bypass TME-MK") {
  EncryptionRig rig;
  rig.run([&] {
    const Buffer bytes = random_bytes(100_B, 1);
    CHECK(rig.port.write(0x1003, bytes, {}) == 100ns);
    CHECK(same(rig.dram.bytes(0x1003, 100_B), bytes));
  });
}

TEST_CASE("A small write to a cleared page leaves the whole page enciphered") {
  EncryptionRig rig;
  rig.run([&] {
    rig.port.write(0x1000, zero_page, {}, keyed_zeros);
    PageBuffer expected{};
    expected[70] = std::byte{0x5a};
    rig.port.write(0x1000 + 70, bytes_of(expected[70]), {}, keyed);
    CHECK(rig.dram_holds_xts_of(0x1000, expected));
  });
}

TEST_CASE("Memory behind TME-MK behaves as a flat array under random writes and clears") {
  EncryptionRig rig;
  rig.run([&] {
    std::mt19937_64 random{1};
    Buffer flat(memory_size.value);
    rig.port.write(0, flat, {}, keyed_zeros);
    const auto random_part = [&] {
      const std::size_t unit = std::array{1U, 1U, 64U, 4096U}.at(random() % 4);
      const std::size_t first = random() % flat.size() / unit * unit;
      const std::size_t size = unit * (1 + random() % (unit == 4096 ? 2 : 150));
      return ByteSpan{flat}.subspan(first, std::min(size, flat.size() - first));
    };
    const auto address_of = [&](ByteSpan part) {
      return static_cast<std::uint64_t>(part.data() - flat.data());
    };
    int wrong_reads = 0;
    for (int step = 0; step < 2000; ++step) {
      const ByteSpan written = random_part();
      const bool clear = random() % 2 == 0;
      std::ranges::copy(clear ? Buffer(written.size()) : random_bytes(size_of(written), random()),
                        written.begin());
      rig.port.write(address_of(written), written, {}, clear ? keyed_zeros : keyed);
      const ByteSpan read = random_part();
      wrong_reads += same(rig.port.fetch(address_of(read), size_of(read), keyed), read) ? 0 : 1;
    }
    CHECK(wrong_reads == 0);
    CHECK(same(rig.port.fetch(0, memory_size, keyed), flat));
  });
}

constexpr std::uint64_t private_page = 0x1000;
constexpr std::uint64_t shared_page = 0x2000;
constexpr Attributes from_td{Requester::trust_domain};
constexpr Attributes from_hypervisor{Requester::hypervisor};

struct ControllerRig : Bench {
  explicit ControllerRig(const Settings& settings = {}) : Bench(settings) {
    controller.memory.bind(dram.port);
    conversions.connect(controller.conversions);
    dram.put(private_page, page);
    dram.put(shared_page, page);
  }

  void convert(std::uint64_t address, Sharing sharing) {
    Conversion conversion{HostAddr{address}, page_size, sharing};
    conversions.call(conversion, {});
  }

  Buffer page = random_bytes(page_size, 1);
  FakeMemory dram{memory_size, 100ns};
  MemoryController controller{"controller", context, memory_size};
  Caller<Conversion> conversions{"conversions"};
  Tester port{controller.in};
};

TEST_CASE("Only the TD's accesses to private pages carry its KeyID") {
  ControllerRig rig;
  rig.run([&] {
    rig.convert(shared_page, Sharing::shared);
    rig.port.fetch(private_page, 64_B, from_td);
    rig.port.fetch(shared_page, 64_B, from_td);
    rig.port.fetch(shared_page, 64_B, keyed);
    CHECK(rig.dram.visits.at(0).attributes.key_id == td_key_id);
    CHECK(rig.dram.visits.at(1).attributes.key_id == 0);
    CHECK(rig.dram.visits.at(2).attributes.key_id == 0);
    CHECK(is_refused("both private and shared",
                     [&] { rig.port.fetch(shared_page - 8, 16_B, from_td); }));
    CHECK(is_refused("past the end", [&] { rig.port.fetch(memory_size.value, 1_B, from_td); }));
    CHECK_FALSE(rig.port.is_granted_dmi());
  });
}

TEST_CASE("A burst is reported piece by piece, and passed on whole only to shared pages") {
  ControllerRig rig;
  rig.dram.port.take_bursts();
  std::vector<DmaAccess> reported;
  rig.context.probes.dma.listen([&](const DmaAccess& access) { reported.push_back(access); });
  rig.run([&] {
    rig.convert(shared_page, Sharing::shared);
    const std::array<Time, 2> delays{0ns, 30ns};
    const Burst burst{64_B, delays};
    rig.port.write_ns(shared_page, 128_B, 1us, {.cargo = DmaKind::fault, .burst = &burst});
    CHECK(rig.dram.visits.size() == 1);
    REQUIRE(reported.size() == 2);
    CHECK(reported[1].time == 1030ns);
    CHECK(reported[1].size == 64_B);
    rig.port.write_ns(private_page, 128_B, 2us,
                      {.requester = Requester::trust_domain, .burst = &burst});
    REQUIRE(rig.dram.visits.size() == 3);
    CHECK(rig.dram.visits[2].address == private_page + 64);
    CHECK(rig.dram.visits[2].attributes.key_id == td_key_id);
  });
}

TEST_CASE("The hypervisor reads private pages as zeros and cannot write them") {
  ControllerRig rig;
  rig.run([&] {
    rig.convert(shared_page, Sharing::shared);
    CHECK(all_zero(rig.port.fetch(private_page, page_size, from_hypervisor)));
    CHECK(same(rig.port.fetch(shared_page, page_size, from_hypervisor), rig.page));
    CHECK(is_refused("private to the TD",
                     [&] { rig.port.write(private_page, zero_page, {}, from_hypervisor); }));
    CHECK(rig.dram.writes() == 0);
  });
}

TEST_CASE("DMA reaches a page only while it is shared") {
  ControllerRig rig;
  rig.run([&] {
    const auto dma_read = [&] { return rig.port.fetch(shared_page, page_size); };
    CHECK(is_refused("private to the TD", dma_read));
    rig.convert(shared_page, Sharing::shared);
    CHECK(same(dma_read(), rig.page));
    CHECK(is_refused("private to the TD", [&] { rig.port.write(shared_page + 1, zero_page, {}); }));
    rig.convert(shared_page, Sharing::td_private);
    CHECK(is_refused("private to the TD", dma_read));
    CHECK(rig.dram.visits.size() == 1);
  });
}

TEST_CASE("Without a TD every page is open to DMA") {
  ControllerRig rig{{{"cpu.trust_domain", "false"}}};
  rig.run([&] { CHECK(same(rig.port.fetch(private_page, page_size), rig.page)); });
}

TEST_CASE("Plaintext is reported as exposed when it is written to a shared page") {
  ControllerRig rig;
  std::vector<std::uint64_t> exposed;
  rig.context.probes.exposure.listen(
      [&](const Exposure& exposure) { exposed.push_back(exposure.address.value); });
  rig.run([&] {
    constexpr Attributes plaintext{.requester = Requester::trust_domain, .secret = true};
    rig.convert(shared_page, Sharing::shared);
    rig.port.write(private_page, rig.page, {}, plaintext);
    rig.port.write(shared_page, rig.page, {}, from_td);
    CHECK(exposed.empty());
    CHECK(rig.port.read(private_page, rig.page, {}, from_td).secret);
    rig.port.write(shared_page, rig.page, {}, plaintext);
    CHECK(exposed == std::vector{shared_page});
  });
}

} // namespace
} // namespace laegis::test
