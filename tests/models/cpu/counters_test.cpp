#include "tests/models/cpu/counters_rig.h"

namespace laegis::test {
namespace {

TEST_CASE("A counter hit hides AES behind the memory, and a miss does not") {
  CountersRig rig{{{"model", "counters"}}};
  rig.run([&] {
    CHECK(rig.read_ns(0x1000) == about(100 + 14 + 0.25));
    CHECK(rig.read_ns(0x1fc0) == about(100 + 0.25));
    CHECK(rig.port.read_ns(0x3000, 64_B, rig.later()) == about(100)); // shared
  });
}

TEST_CASE("A hit on counters that are still on their way waits for them") {
  CountersRig rig{{{"model", "counters"}}};
  rig.run([&] {
    const auto read_at = [&](Time at) { return rig.port.read_ns(0, 64_B, at, rig.keyed); };
    CHECK(read_at(1000ns) == about(114.25));
    CHECK(read_at(1010ns) == about(104.25));
    CHECK(read_at(1020ns) == about(100.25));
    CHECK(read_at(0ns) == about(114.25)); // from a thread that lags
    CHECK(rig.count("counter_misses") == 1);
  });
}

void check_coverage(const std::string& format, Bytes covered, Bytes reserved) {
  CountersRig rig{{{"model", "counters"}, {"counters", format}}};
  rig.run([&] {
    for (std::uint64_t address = 0; address < (64_KiB).value; address += 64) {
      rig.read_ns(address);
    }
    CHECK(rig.count("counter_misses") == 64_KiB / covered);
    CHECK(rig.engine->reserved() == reserved);
  });
}
TEST_CASE("A line of monolithic counters covers 8 lines") {
  check_coverage("monolithic", 512_B, 32_KiB);
}
TEST_CASE("A line of 7-bit counters covers a page") { check_coverage("7-bit", 4_KiB, 4_KiB); }
TEST_CASE("A line of 3-bit counters covers two pages") { check_coverage("3-bit", 8_KiB, 4_KiB); }

TEST_CASE("Only a line of counters that has changed is written back") {
  CountersRig rig{
      {{"model", "counters"}, {"counter_cache.size", "64B"}, {"counter_cache.ways", "1"}}};
  rig.run([&] {
    rig.write(0x1000, Buffer(64));
    rig.read_ns(0x2000);
    rig.read_ns(0x3000);
    CHECK(rig.count("counter_write_backs") == 1);
    CHECK(rig.dram.writes() == 2);
  });
}

void check_overflow(const std::string& format, Count limit) {
  CountersRig rig{{{"model", "counters"}, {"counters", format}}};
  rig.run([&] {
    const Buffer page = random_bytes(page_size, 1);
    rig.write(0x1000, page);
    for (Count writes = 2; writes < limit; ++writes) {
      rig.write(0x1040, lines_of(page, 1));
    }
    CHECK(rig.holds_under(1, 0x1000, lines_of(page, 0)));
    CHECK(rig.holds_under(limit - 1, 0x1040, lines_of(page, 1)));
    CHECK(rig.count("overflows") == 0);

    rig.write(0x1040, lines_of(page, 1));
    CHECK(rig.holds_under(limit, 0x1000, page));
    CHECK(rig.count("overflows") == 1);
    CHECK(rig.count("lines_by_host") == 63);
    // The page waits for a read, two passes of AES and a write. Its neighbour does not.
    CHECK(rig.port.read_ns(0x1000, 64_B, rig.clock, CountersRig::keyed) == about(228 + 100.25));
    CHECK(rig.port.read_ns(0x2000, 64_B, rig.clock, CountersRig::keyed) == about(114.25));
  });
}
TEST_CASE("A line's 8th write re-encrypts its page under 3-bit counters") {
  check_overflow("3-bit", 8);
}
TEST_CASE("A line's 128th write re-encrypts its page under 7-bit counters") {
  check_overflow("7-bit", 128);
}

TEST_CASE("Monolithic counters do not overflow") {
  CountersRig rig{{{"model", "counters"}, {"counters", "monolithic"}}};
  rig.run([&] {
    const Buffer line = random_bytes(64_B, 1);
    for (int writes = 0; writes < 300; ++writes) {
      rig.write(0x40, line);
    }
    CHECK(rig.holds_under(300, 0x40, line));
    CHECK(rig.count("overflows") == 0);
  });
}

TEST_CASE("A cleared page reads as zeros round a small write, and after an overflow") {
  CountersRig rig{{{"model", "counters"}, {"counters", "3-bit"}}};
  rig.run([&] {
    rig.port.write(0x1000, zero_page, {}, {.content = Content::zeros, .key_id = 1});
    Buffer expected(4096);
    expected[70] = std::byte{0x5a};
    for (int writes = 0; writes < 9; ++writes) {
      rig.write(0x1000 + 70, bytes_of(expected[70]));
      CHECK(same(rig.read(0x1000, page_size), expected));
    }
    CHECK(rig.holds_under(8, 0x1080, lines_of(expected, 2, 62)));
  });
}

TEST_CASE("A device cannot read ciphertext from a memory under counters") {
  CountersRig rig{{{"model", "counters"}}};
  rig.run([&] {
    CHECK(is_refused("counters", [&] { rig.port.fetch(0, 64_B, {.ciphertext = true}); }));
  });
}

} // namespace
} // namespace laegis::test
