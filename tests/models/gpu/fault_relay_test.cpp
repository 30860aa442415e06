#include "models/gpu/mmu/fault_buffer.h"
#include "tests/models/gpu/fakes.h"

namespace laegis::test {
namespace {

constexpr std::uint64_t shadow = 0x1000;
using Words = std::vector<std::uint64_t>;

/// A snapshot starts after 100 us. An entry takes 10 us, a message 40 us, and 32 more bytes 1 us.
Settings relay_with(const Settings& more) {
  Settings settings{{"gpu.fault_buffer.model", "gsp-relay"},
                    {"gpu.fault_buffer.entries", "16"},
                    {"gpu.gsp.response_time", "100us"},
                    {"gpu.gsp.relay_time", "50us"},
                    {"gpu.gsp.message_percent", "80"},
                    {"gpu.gsp.seal_rate", "32MB/s"},
                    {"gpu.gsp.flush_time", "7us"}};
  settings.insert(settings.end(), more.begin(), more.end());
  return settings;
}

FaultEntry raw_entry(Count page, AccessType access = AccessType::read) {
  return {VirtAddr{}.page(page), access};
}

/// Word 3 has the count of dropped duplicates in its lowest bits.
Words words_of(const std::vector<std::pair<FaultEntry, Count>>& entries) {
  Words words;
  for (const auto& [entry, duplicates] : entries) {
    std::ranges::copy(entry.pack(), std::back_inserter(words));
    words.back() |= duplicates;
  }
  return words;
}

struct RelayRig : Bench {
  explicit RelayRig(const Settings& settings = {}) : Bench(relay_with(settings)) {
    buffer->host.bind(host.port);
    buffer->keys.connect(gsp.port);
    gmmu.connect(buffer->faults);
  }

  void run_with_ring(const std::function<void()>& body) {
    run([&] {
      cpu.set(reg::fault_ring, shadow);
      body();
    });
  }

  void raise(std::initializer_list<Count> pages, AccessType access = AccessType::read) {
    for (const Count page : pages) {
      FaultEntry fault = raw_entry(page, access);
      gmmu.call(fault, global_time());
    }
  }

  Count put_at(Time time) { return cpu.get(reg::fault_put, time) & 0xfffff; }
  bool moves_put_at(Time time, Count from, Count to) {
    return put_at(time - 1ns) == from && put_at(time + 1ns) == to;
  }
  FaultSlot slot(Count number) { return host.get<FaultSlot>(shadow + 64 * ((number - 1) % 16)); }

  bool has_entry(Count number, const FaultEntry& entry, Count duplicates = 0) {
    const oracle::Sealed expected =
        gsp.seal({Purpose::fault, Direction::d2h}, number, bytes_of(std::uint8_t{1}),
                 std::as_bytes(std::span<const std::uint64_t>{words_of({{entry, duplicates}})}));
    const FaultSlot found = slot(number);
    return same(bytes_of(found.entry), expected.ciphertext) && same(found.tag, expected.tag);
  }

  /// `body` is padded with zeros to `length` slots.
  bool has_message(Count number, Count format, Count length, Words body) {
    body.resize(8 * length);
    const FaultWords head{format, length};
    const oracle::Sealed expected = gsp.seal({Purpose::fault, Direction::d2h}, number,
                                             bytes_of(head), std::as_bytes(std::span{body}));
    std::vector<FaultSlot> rest;
    for (Count i = 1; i <= length; ++i) {
      rest.push_back(slot(number + i));
    }
    const FaultSlot first = slot(number);
    return first.valid == 2 && first.entry == head && same(first.tag, expected.tag) &&
           same(std::as_bytes(std::span{rest}), expected.ciphertext);
  }

  FakeMemory host{8_KiB, 0ns};
  FakeGsp gsp;
  std::unique_ptr<FaultBuffer> buffer = fault_buffer_seam.make(context.config, "faults", context);
  Caller<FaultEntry> gmmu{"gmmu"};
  Tester cpu{buffer->registers};
};

TEST_CASE("The GSP seals every raw entry and publishes a snapshot only at its end") {
  RelayRig rig;
  rig.run_with_ring([&] {
    CHECK(rig.cpu.get(reg::fault_put) == 1U << 30);
    rig.cpu.set(reg::fault_arm, 1);
    rig.raise({5, 5});
    catch_up_to(90us);
    rig.raise({6}); // before the snapshot
    catch_up_to(110us);
    rig.raise({7}); // during it
    CHECK(rig.host.interrupts.empty());
    CHECK(rig.moves_put_at(100us + 3 * 50us, 0, 3));
    CHECK(rig.host.interrupts == std::vector{0U});
    CHECK(rig.moves_put_at(250us + 100us + 50us, 3, 4));
    CHECK(rig.has_entry(1, raw_entry(5)));
    CHECK(rig.has_entry(2, raw_entry(5)));
    CHECK(rig.has_entry(4, raw_entry(7)));
    CHECK(rig.counter("gpu.gsp.snapshots") == 2);
    CHECK(rig.context.stats.timer("gpu.gsp.busy_ns") == 200us);
  });
}

TEST_CASE("Without CC nothing is relayed") {
  RelayRig rig{{{"gpu.confidential", "false"}}};
  rig.run_with_ring([&] {
    rig.raise({5, 6});
    CHECK(rig.cpu.get(reg::fault_put) == 2);
    CHECK(rig.slot(2).entry == raw_entry(6).pack());
  });
}

TEST_CASE("A flush waits for the snapshot in hand and discards what came later") {
  RelayRig rig;
  rig.run_with_ring([&] {
    rig.raise({1, 2, 3});
    rig.cpu.set(reg::fault_flush, 1, 120us);
    rig.raise({4, 5});
    catch_up_to(250us + 7us - 1ns);
    CHECK(rig.host.interrupts.empty());
    catch_up_to(250us + 7us + 1ns);
    CHECK(rig.host.interrupts == std::vector{0U});
    CHECK(rig.put_at(10ms) == 3);
    CHECK(rig.counter("gpu.gsp.entries_flushed") == 2);
  });
}

TEST_CASE("Early publishing moves PUT within a snapshot and lets a flush end it") {
  RelayRig rig{{{"gpu.gsp.publish_every", "2"}}};
  rig.run_with_ring([&] {
    rig.raise({1, 2, 3, 4, 5, 6, 7});
    CHECK(rig.moves_put_at(200us, 0, 2));
    rig.cpu.set(reg::fault_flush, 1, 210us);
    CHECK(rig.moves_put_at(300us, 2, 4));
    CHECK(rig.put_at(10ms) == 4);
    CHECK(rig.counter("gpu.gsp.entries_flushed") == 3);
  });
}

TEST_CASE("A full protected buffer drops a fault and a full shadow ring loses a message") {
  RelayRig rig{{{"gpu.fault_buffer.entries", "4"}}};
  rig.run_with_ring([&] {
    rig.raise({1, 2, 3, 4});
    CHECK(rig.counter("gpu.fault_buffer.dropped") == 1);
    rig.cpu.set(reg::fault_get, 1, 1ms);
    rig.raise({5, 6});
    CHECK(rig.put_at(2ms) == 0);
    CHECK(rig.has_entry(4, raw_entry(5)));
    CHECK(rig.counter("gpu.gsp.messages_lost") == 1);
  });
}

TEST_CASE("Dropping duplicates keeps the strongest access and the raw count") {
  RelayRig rig{{{"gpu.gsp.drop_duplicates", "true"}}};
  rig.run_with_ring([&] {
    rig.raise({9, 8, 9});
    rig.raise({8}, AccessType::write);
    rig.raise({8});
    CHECK(rig.moves_put_at(100us + 5 * 10us + 2 * 40us, 0, 2));
    CHECK(rig.has_entry(1, raw_entry(9), 3));
    CHECK(rig.has_entry(2, raw_entry(8, AccessType::write)));
    rig.raise({9}); // a replay may have come between two snapshots
    CHECK(rig.put_at(1ms) == 3);
  });
}

TEST_CASE("A page that was published early is reported again only for a stronger access") {
  RelayRig rig{{{"gpu.gsp.drop_duplicates", "true"}, {"gpu.gsp.publish_every", "1"}}};
  rig.run_with_ring([&] {
    rig.raise({9, 9, 9});
    rig.raise({9}, AccessType::write);
    CHECK(rig.put_at(1ms) == 2);
    CHECK(rig.has_entry(2, raw_entry(9, AccessType::write), 2));
  });
}

TEST_CASE("A sealed snapshot is padded and spends one nonce and may wrap round the ring") {
  RelayRig rig{{{"gpu.gsp.seal_snapshot", "true"}}};
  const Words five = words_of({{raw_entry(1), 0},
                               {raw_entry(2), 0},
                               {raw_entry(1), 0},
                               {raw_entry(4), 0},
                               {raw_entry(5), 0}});
  rig.run_with_ring([&] {
    for (const Count before : {0U, 5U, 10U, 15U}) {
      const Time start = global_time();
      rig.raise({1, 2, 1, 4, 5});
      CHECK(rig.moves_put_at(start + 100us + 5 * 10us + 40us + 7us, before, (before + 5) % 16));
      CHECK(rig.has_message(before + 1, 1, 4, five));
      rig.cpu.set(reg::fault_get, (before + 5) % 16);
    }
  });
}

TEST_CASE("Coalescing gives each block one record of masks") {
  RelayRig rig{{{"gpu.gsp.coalesce_blocks", "true"}}};
  rig.run_with_ring([&] {
    rig.raise({512 + 3, 1, 512 + 3});
    rig.raise({512 + 64}, AccessType::atomic);
    CHECK(rig.moves_put_at(100us + 4 * 10us + 2 * (40us + 7us), 0, 10));
    CHECK(rig.has_message(1, 2, 4, {2 << 20, 3, 1 << 3, 1, 0, 0, 0, 0, 0, 0, 0, 1}));
    CHECK(rig.has_message(6, 2, 4, {0, 1, 1 << 1}));
  });
}

TEST_CASE("A shadow ring that cannot hold a block's record is refused") {
  const Settings settings{{"gpu.gsp.coalesce_blocks", "true"}, {"gpu.fault_buffer.entries", "5"}};
  Bench bench{relay_with(settings)};
  CHECK_THROWS_AS(fault_buffer_seam.make(bench.context.config, "faults", bench.context),
                  InputError);
}

} // namespace
} // namespace laegis::test
