#include "tests/models/cpu/counters_rig.h"

namespace laegis::test {
namespace {

using Keys = CountersRig::Keys;

TEST_CASE("A counter hit hides AES behind the memory, and a miss does not") {
  CountersRig rig{{{"model", "counters"}}};
  rig.run([&] {
    CHECK(rig.read_ns(0x1000) == about(100 + 14 + 0.25));
    CHECK(rig.read_ns(0x1fc0) == about(100 + 0.25));
    CHECK(rig.port.read_ns(0x3000, 64_B, rig.later()) == about(100)); // shared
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

/// One page in the tracker, so that touching another ousts it.
struct AioreRig : CountersRig {
  static constexpr std::uint64_t base = 0x1000;
  static constexpr Count first_counter = 1 << 3;

  explicit AioreRig(Keys keys = {}) : CountersRig(with_defaults(std::move(keys))) {}

  static Keys with_defaults(Keys keys) {
    keys.insert(keys.begin(),
                {{"model", "aiore"}, {"tracker.entries", "1"}, {"tracker.ways", "1"}});
    return keys;
  }

  /// Too slowly to make it hot.
  void fill_under_xts() {
    for (Count line = 0; line < 64; line += 8) {
      write(base + 64 * line, lines_of(page, line, 8));
      read_ns(0x9000);
    }
  }
  void touch(Count times) {
    for (Count i = 0; i < times; ++i) {
      read_ns(base);
    }
  }

  Buffer page = random_bytes(page_size, 1);
};

TEST_CASE(
    "AIORE turns a page hot at its 16th access, and re-encrypts lines as they leave the cache") {
  AioreRig rig;
  rig.run([&] {
    rig.fill_under_xts();
    CHECK(rig.read_ns(rig.base) == about(100 + 14));
    rig.touch(14);
    CHECK(rig.count("pages_to_ctr") == 0);
    rig.touch(1);
    CHECK(rig.count("pages_to_ctr") == 1);
    CHECK(rig.holds_under_xts(rig.base, rig.page));

    rig.write(rig.base, lines_of(rig.page, 0));
    rig.evict(rig.base + 64, lines_of(rig.page, 1));
    rig.evict(rig.base + 64, lines_of(rig.page, 1)); // it is done, so this writes nothing
    CHECK(rig.holds_under(rig.first_counter, rig.base, lines_of(rig.page, 0, 2)));
    CHECK(rig.holds_under_xts(rig.base + 128, lines_of(rig.page, 2, 62)));
    CHECK(rig.read_ns(rig.base + 64) == about(100.25));
    CHECK(rig.read_ns(rig.base + 128) == about(114));
    CHECK(same(rig.read(rig.base, page_size), rig.page));
    CHECK(rig.count("lines_by_eviction") == 1);
    CHECK(rig.count("lines_by_host") + rig.count("lines_by_module") == 0);
  });
}

TEST_CASE("AIORE's module finishes a page that leaves the IREBC, without crossing the link") {
  AioreRig rig{{{"irebc_entries", "1"}}};
  rig.run([&] {
    rig.fill_under_xts();
    rig.touch(16);
    rig.evict(rig.base + 64, lines_of(rig.page, 1));
    rig.dram.visits.clear();
    rig.write(0x9000, Buffer(64));
    CHECK(rig.holds_under(rig.first_counter, rig.base, rig.page));
    CHECK(rig.count("lines_by_module") == 63);
    for (const FakeMemory::Visit& visit : rig.dram.visits) {
      CHECK(visit.attributes.in_module == (visit.address / 4096 == 1));
    }
    // The module starts after the IREBC, the request and the IREBB, and only then blocks the page.
    CHECK(rig.port.read_ns(rig.base, 64_B, rig.clock, rig.keyed) == about(100.25));
    CHECK(rig.port.read_ns(rig.base, 64_B, rig.clock + 115ns, rig.keyed) ==
          about(63 * 228 + 100.25));
  });
}

TEST_CASE("AIORE's full IREBB holds up the host") {
  AioreRig rig{{{"irebb_entries", "1"}, {"incremental", "false"}}};
  rig.run([&] {
    for (const std::uint64_t page : {0x2000U, 0x3000U}) {
      rig.port.read_ns(page, page_size, {}, rig.keyed);
    }
    // The first page's counters, its request, the IREBB and the module's work.
    CHECK(rig.port.read_ns(0x9000, 64_B, {}, rig.keyed) == about(100 + 100 + 7.5 + 64 * 228 + 114));
  });
}

TEST_CASE("AIORE turns a page cold when it leaves the tracker with fewer than 8 accesses") {
  AioreRig rig{{{"incremental", "false"}, {"offloaded", "false"}}};
  rig.run([&] {
    rig.write(rig.base, rig.page);
    for (const Count accesses : {0U, 8U}) {
      rig.touch(accesses);
      rig.read_ns(0x9000);
      CHECK(rig.holds_under(rig.first_counter, rig.base, rig.page));
    }
    rig.touch(7);
    rig.read_ns(0x9000);
    CHECK(rig.holds_under_xts(rig.base, rig.page));
    CHECK(rig.count("lines_by_host") == 64);

    rig.touch(16);
    CHECK(rig.holds_under(2 * rig.first_counter, rig.base, rig.page));
  });
}

TEST_CASE("AIORE finishes a re-encryption before the next overflow") {
  AioreRig rig;
  rig.run([&] {
    rig.write(rig.base, rig.page);
    for (int writes = 0; writes < 15; ++writes) {
      rig.write(rig.base, lines_of(rig.page, 0));
    }
    CHECK(rig.holds_under(2 * 8 + 7, rig.base, lines_of(rig.page, 0)));
    CHECK(rig.holds_under(1 * 8, rig.base + 64, lines_of(rig.page, 1, 63)));
    rig.write(rig.base, lines_of(rig.page, 0));
    CHECK(rig.holds_under(3 * 8, rig.base, lines_of(rig.page, 0)));
    CHECK(rig.holds_under(2 * 8, rig.base + 64, lines_of(rig.page, 1, 63)));
    CHECK(rig.count("overflows") == 2);
  });
}

TEST_CASE("AIORE leaves alone a frame that has become shared in the middle of a re-encryption") {
  AioreRig rig{{{"irebc_entries", "1"}}};
  rig.run([&] {
    rig.touch(16);
    rig.port.write(rig.base, rig.page, rig.later());
    rig.write(0x9000, Buffer(64));
    CHECK(same(rig.dram.bytes(rig.base, page_size), rig.page));
  });
}

TEST_CASE("AIORE's hot threshold falls while counters hit and rises while they miss") {
  AioreRig rig{{{"tracker.period", "100"},
                {"tracker.cold", "0"},
                {"counter_cache.size", "64B"},
                {"counter_cache.ways", "1"}}};
  rig.run([&] {
    const auto threshold = [&] {
      rig.context.stats.end_region();
      return rig.context.stats.in_region().at("cpu.memory_encryption.hot_threshold");
    };
    rig.context.stats.start_region();
    rig.write(rig.base, rig.page);
    rig.write(0x4000, rig.page);
    rig.touch(200);
    const Count settled = threshold();
    rig.touch(500);
    CHECK(threshold() == settled - 5);
    const auto thrash = [&](int pairs) {
      for (int i = 0; i < pairs; ++i) {
        rig.read_ns(0x4000);
        rig.touch(1);
      }
      return threshold();
    };
    const Count lowest = thrash(50);
    CHECK(thrash(400) == lowest + 8);
    rig.touch(5000);
    CHECK(threshold() == 2);
  });
}

} // namespace
} // namespace laegis::test
