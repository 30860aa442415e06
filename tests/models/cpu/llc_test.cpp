#include "models/cpu/memory/cache.h"
#include "tests/models/bench.h"
#include "tests/support/dice.h"

namespace laegis::test {
namespace {

constexpr Bytes cached_memory = 32_KiB;
constexpr Attributes by_core{.requester = Requester::trust_domain, .key_id = 1};
constexpr Attributes by_device{.key_id = 1};
constexpr double hit_ns = 30 / 2.1;

/// Enciphers nothing, and notes the clean evictions.
struct Passage : MemoryEncryption {
  using MemoryEncryption::MemoryEncryption;

  Time transport(const Transaction& transaction, Time at) override {
    return memory.forward(transaction, at);
  }
  Time evicted(const CleanEviction& line, Time at) override {
    dropped.emplace_back(line.address.value, Buffer(line.plaintext.begin(), line.plaintext.end()));
    return at;
  }

  std::vector<std::pair<std::uint64_t, Buffer>> dropped;
};

/// Four sets of two lines.
struct CacheRig : Bench {
  CacheRig()
      : Bench({{"cpu.cache.model", "llc"}, {"cpu.cache.size", "512B"}, {"cpu.cache.ways", "2"}}) {
    below.memory.bind(dram.port);
  }

  FakeMemory dram{cached_memory, 100ns};
  Passage below{"below", context};
  std::unique_ptr<Cache> cache = cache_seam.make(context.config, "cache", context, below);
  Tester port{cache->port()};
};

TEST_CASE("The LLC hits in 30 cycles and ousts the line of a set that was used least recently") {
  CacheRig rig;
  rig.run([&] {
    Time at{};
    const auto read = [&](std::uint64_t address) {
      return rig.port.read_ns(address, 8_B, at += 1us, by_core);
    };
    CHECK(read(0x000) == about(hit_ns + 100));
    CHECK(read(0x100) == about(hit_ns + 100));
    CHECK(read(0x040) == about(hit_ns + 100)); // of another set
    CHECK(read(0x008) == about(hit_ns));
    CHECK(read(0x200) == about(hit_ns + 100));
    CHECK(read(0x000) == about(hit_ns));
    CHECK(read(0x100) == about(hit_ns + 100));
    CHECK(rig.counter("cpu.cache.hits") == 2);
    CHECK(rig.counter("cpu.cache.misses") == 5);
  });
}

TEST_CASE("A hit in the LLC waits for a fill that is under way") {
  CacheRig rig;
  rig.run([&] {
    rig.port.read_ns(0, 8_B, 1000ns, by_core);
    CHECK(rig.port.read_ns(8, 8_B, 1040ns, by_core) == about(hit_ns + 60));
    CHECK(rig.port.write_ns(8, 8_B, 1070ns, by_core) == about(hit_ns + 30));
    CHECK(rig.port.read_ns(8, 8_B, 1100ns, by_core) == about(hit_ns));
    CHECK(rig.port.read_ns(8, 8_B, 0ns, by_core) == about(hit_ns + 100)); // from a thread that lags
    CHECK(rig.dram.visits.size() == 1);
  });
}

TEST_CASE("The LLC writes a dirty line back without waiting, and reports a clean one") {
  CacheRig rig;
  rig.run([&] {
    const Buffer clean = random_bytes(64_B, 1);
    const Buffer dirty = random_bytes(64_B, 2);
    rig.dram.put(0x100, clean);
    CHECK(in_ns(rig.port.write(0x000, dirty, {}, by_core)) == about(hit_ns));
    CHECK(rig.dram.visits.empty());
    rig.port.fetch(0x100, 8_B, by_core);
    CHECK(rig.port.read_ns(0x200, 8_B, {}, by_core) == about(hit_ns + 100));
    CHECK(same(rig.dram.bytes(0, 64_B), dirty));
    CHECK(rig.below.dropped.empty());

    rig.port.fetch(0x300, 8_B, by_core);
    CHECK(rig.dram.writes() == 1);
    CHECK(rig.below.dropped == decltype(rig.below.dropped){{0x100, clean}});
  });
}

TEST_CASE("Pages and DMA pass the LLC by, and another KeyID flushes it") {
  CacheRig rig;
  rig.run([&] {
    CHECK(rig.port.read_ns(0, page_size, {}, by_core) == about(100));
    CHECK(rig.port.read_ns(0, 64_B, {}, by_device) == about(100));
    CHECK(rig.counter("cpu.cache.misses") == 0);

    rig.port.write(0, random_bytes(64_B, 1), {}, by_core);
    rig.port.fetch(0, 64_B, by_device);
    CHECK(rig.dram.writes() == 0);
    rig.port.fetch(0, 64_B, {.key_id = 0});
    CHECK(rig.dram.writes() == 1);
    CHECK(rig.dram.visits[rig.dram.visits.size() - 2].attributes.key_id == 1);
  });
}

TEST_CASE("The LLC keeps a page elided until real bytes replace it") {
  CacheRig rig;
  rig.run([&] {
    Buffer line(64);
    Attributes elided = by_core;
    elided.content = Content::elided;
    rig.port.write(0x1000, line, {}, elided);
    CHECK(rig.port.read(0x1040, line, {}, by_device).content == Content::elided);
    CHECK(rig.port.read(0x2000, line, {}, by_core).content == Content::bytes);
    rig.port.write(0x1080, line, {}, by_core);
    CHECK(rig.port.read(0x1080, line, {}, by_device).content == Content::bytes);
  });
}

/// With nobody to make it, the access is a debugger's.
void write_or_check(CacheRig& rig, Dice& dice, Count address, ByteSpan expected,
                    const std::optional<Attributes>& who) {
  Buffer bytes = random_bytes(size_of(expected), dice.word());
  if (dice.one_in(2)) {
    std::ranges::copy(bytes, expected.begin());
    who ? void(rig.port.write(address, bytes, {}, *who)) : rig.port.write_untimed(address, bytes);
  } else {
    who ? void(rig.port.read(address, bytes, {}, *who))
        : void(rig.port.read_untimed(address, bytes));
    REQUIRE(same(bytes, expected));
  }
}

TEST_CASE("Cores, devices and debuggers all see one memory through the LLC") {
  CacheRig rig;
  rig.run([&] {
    Dice dice{1};
    Buffer expected((8_KiB).value);
    for (int step = 0; step < 20000; ++step) {
      const Bytes size{dice.one_in(50) ? dice.between(4096, 5000) : dice.between(1, 150)};
      const Count address = dice.below(dice.one_in(4) ? expected.size() - size.value : 700);
      const ByteSpan place = ByteSpan{expected}.subspan(address, size.value);
      Attributes who = dice.one_in(4) ? by_device : by_core;
      who.key_id = step < 10000 && dice.one_in(10) ? 1 : 0;
      const bool debug = step > 15000 && dice.one_in(4); // it has no KeyID
      write_or_check(rig, dice, address, place, debug ? std::nullopt : std::optional{who});
    }
    CHECK(rig.counter("cpu.cache.hits") > 1000);
    CHECK(rig.counter("cpu.cache.write_backs") > 1000);
  });
}

} // namespace
} // namespace laegis::test
