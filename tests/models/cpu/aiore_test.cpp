#include "tests/models/cpu/counters_rig.h"

namespace laegis::test {
namespace {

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

  Count hot_threshold() {
    context.stats.start_region();
    context.stats.end_region();
    return context.stats.in_region().at("cpu.memory_encryption.hot_threshold");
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

/// Its page has left the IREBC with all but line 1 pending.
struct OffloadRig : AioreRig {
  /// The IREBC, the request and the IREBB.
  static constexpr Time until_begun = 115ns;
  /// A read, two passes of AES and a write.
  static constexpr Time step = 228ns;

  OffloadRig() : AioreRig(Keys{{"irebc_entries", "1"}}) {}

  void offload() {
    fill_under_xts();
    touch(16);
    evict(base + 64, lines_of(page, 1));
    dram.visits.clear();
    write(0x9000, Buffer(64));
  }
};

TEST_CASE("AIORE's module finishes a page line by line, without the host or the link") {
  OffloadRig rig;
  rig.run([&] {
    rig.offload();
    catch_up_to(rig.clock + rig.until_begun + 10 * rig.step - 1ns);
    CHECK(rig.holds_under(rig.first_counter, rig.base, lines_of(rig.page, 0, 11)));
    CHECK(rig.holds_under_xts(rig.base + 64 * 11, lines_of(rig.page, 11, 53)));
    catch_up_to(rig.clock + rig.until_begun + 63 * rig.step);
    CHECK(rig.holds_under(rig.first_counter, rig.base, rig.page));
    CHECK(rig.count("lines_by_module") == 63);
    for (const FakeMemory::Visit& visit : rig.dram.visits) {
      CHECK(visit.attributes.in_module == (visit.address / 4096 == 1));
    }
  });
}

TEST_CASE("AIORE blocks an offloaded page only once the module is at work on it") {
  OffloadRig rig;
  rig.run([&] {
    rig.offload();
    // Its bitmap comes from the table, 7.5 ns behind the line.
    CHECK(rig.port.read_ns(rig.base, 64_B, rig.clock, rig.keyed) == about(7.5 + 114));
    const Time in_second_step = rig.clock + rig.until_begun + rig.step + 28ns;
    CHECK(rig.port.read_ns(0x9000, 64_B, in_second_step, rig.keyed) == about(114));
    CHECK(rig.count("lines_by_module") == 2);
    // That step ends, and one more does all the rest.
    CHECK(rig.port.read_ns(rig.base, 64_B, in_second_step, rig.keyed) == about(200 + 228 + 100.25));
    CHECK(rig.holds_under(rig.first_counter, rig.base, rig.page));
  });
}

TEST_CASE("AIORE's module keeps to one page until it is done, however often that is asked for") {
  AioreRig rig{{{"incremental", "false"}}};
  rig.run([&] {
    const auto read_at = [&](std::uint64_t page, Time at) {
      return rig.port.read_ns(page, 64_B, at, rig.keyed);
    };
    rig.port.read_ns(0x2000, page_size, {}, rig.keyed);
    rig.port.read_ns(0x4000, page_size, {}, rig.keyed);
    // The first page's counters, its request, the IREBB, one line, and then the rest.
    constexpr double done = 100 + 100 + 7.5 + 228 + 228;
    CHECK(read_at(0x2000, 300ns) == about(done - 300 + 100.25));
    CHECK(read_at(0x2000, 310ns) == about(done - 310 + 100.25));
    CHECK(read_at(0x4000, 320ns) == about(114));
    CHECK(rig.count("lines_by_module") == 64);
  });
}

TEST_CASE("AIORE's module does not take on an overflow that nobody has offloaded") {
  OffloadRig rig;
  rig.run([&] {
    rig.offload();
    // The first write has the module finish, and the ninth overflows before that has ended.
    for (int writes = 0; writes < 9; ++writes) {
      rig.port.write(rig.base, lines_of(rig.page, 0), rig.clock + rig.until_begun, rig.keyed);
    }
    catch_up_to(rig.clock + 1ms);
    CHECK(rig.count("overflows") == 1);
    CHECK(rig.count("lines_by_module") == 63);
    CHECK(rig.holds_under(rig.first_counter, rig.base + 64, lines_of(rig.page, 1, 63)));
  });
}

TEST_CASE("AIORE's host takes an overflow that the full IREBB cannot, and the page waits for it") {
  AioreRig rig{{{"irebb_entries", "1"}, {"incremental", "false"}}};
  rig.run([&] {
    rig.port.read_ns(rig.base, page_size, {}, rig.keyed);
    for (int writes = 0; writes < 8; ++writes) {
      rig.port.write(rig.base, lines_of(rig.page, 0), 300ns, rig.keyed);
    }
    CHECK(rig.count("offloads_refused") == 1);
    CHECK(rig.count("lines_by_host") == 63);
    // The module's first line and the rest, and then the host's.
    CHECK(rig.port.read_ns(rig.base, 64_B, 300ns, rig.keyed) ==
          about(207.5 + 3 * 228 - 300 + 100.25));
  });
}

TEST_CASE("AIORE's module stops work on a frame that becomes shared") {
  OffloadRig rig;
  rig.run([&] {
    rig.offload();
    catch_up_to(rig.clock + rig.until_begun + 1ns);
    rig.port.write(rig.base, rig.page, global_time());
    catch_up_to(rig.clock + 1ms);
    CHECK(rig.count("lines_by_module") == 1);
    CHECK(same(rig.dram.bytes(rig.base, page_size), rig.page));
  });
}

TEST_CASE("AIORE puts off a change of mode while the IREBB is full, and nobody waits") {
  AioreRig rig{{{"irebb_entries", "1"}, {"incremental", "false"}}};
  rig.run([&] {
    rig.port.read_ns(0x2000, page_size, {}, rig.keyed);
    CHECK(rig.port.read_ns(0x3000, page_size, {}, rig.keyed) == about(114));
    CHECK(rig.count("pages_to_ctr") == 1);
    CHECK(rig.count("changes_put_off") == 1);
    CHECK(rig.port.read_ns(0x3000, 64_B, 20us, rig.keyed) == about(114));
    CHECK(rig.count("pages_to_ctr") == 2);
  });
}

TEST_CASE("AIORE puts off a change of mode until the last has finished") {
  AioreRig rig;
  rig.run([&] {
    rig.fill_under_xts();
    rig.touch(16);
    const auto cool = [&] {
      rig.read_ns(0x9000);
      rig.touch(1);
      rig.read_ns(0x9000);
      return rig.count("pages_to_xts");
    };
    CHECK(cool() == 0);
    for (Count line = 0; line < 64; ++line) {
      rig.evict(rig.base + 64 * line, lines_of(rig.page, line));
    }
    CHECK(cool() == 1);
    CHECK(rig.count("lines_by_host") + rig.count("lines_by_module") == 0);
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
    catch_up_to(rig.clock + 1ms);
    CHECK(same(rig.dram.bytes(rig.base, page_size), rig.page));
  });
}

TEST_CASE("AIORE's hot threshold needs look-ups to move, and stops at the cold one") {
  AioreRig rig{{{"tracker.period", "10"}}};
  rig.run([&] {
    for (int i = 0; i < 100; ++i) {
      rig.read_ns(0x9000);
      rig.touch(1);
    }
    CHECK(rig.hot_threshold() == 16);
    rig.write(rig.base, rig.page);
    rig.touch(200);
    CHECK(rig.hot_threshold() == 8);
  });
}

TEST_CASE("AIORE's hot threshold falls while counters hit and rises while they miss") {
  AioreRig rig{{{"tracker.period", "100"},
                {"tracker.cold", "0"},
                {"counter_cache.size", "64B"},
                {"counter_cache.ways", "1"}}};
  rig.run([&] {
    rig.write(rig.base, rig.page);
    rig.write(0x4000, rig.page);
    rig.touch(200);
    const Count settled = rig.hot_threshold();
    rig.touch(500);
    CHECK(rig.hot_threshold() == settled - 5);
    const auto thrash = [&](int pairs) {
      for (int i = 0; i < pairs; ++i) {
        rig.read_ns(0x4000);
        rig.touch(1);
      }
      return rig.hot_threshold();
    };
    const Count lowest = thrash(50);
    CHECK(thrash(400) == lowest + 8);
    rig.touch(5000);
    CHECK(rig.hot_threshold() == 2);
  });
}

} // namespace
} // namespace laegis::test
