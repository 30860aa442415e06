#include "models/gpu/copy/iv_store.h"
#include "models/hbm/address_map.h"
#include "tests/models/gpu/fakes.h"

namespace laegis::test {
namespace {

constexpr Bytes bank_size = 8_MiB;
constexpr double hit_ns = 20 * gpu_cycle_ns;

struct IvRig : Bench {
  explicit IvRig(const Settings& settings = {}) : Bench(settings) {
    store->memory.bind(hbm.port);
    store->keys.connect(gsp.port);
    engine.connect(store->requests);
  }

  IvEntry look_up(Count id, Count arriving_pages = 0) {
    IvRequest request{static_cast<BlockId>(id), arriving_pages};
    last_ns = in_ns(engine.call(request, {}));
    return request.entry;
  }
  void look_up_all(Count first, Count count) {
    for (Count id = first; id < first + count; ++id) {
      look_up(id);
    }
  }

  Word128 first_rv(std::uint32_t id) {
    const Key seed = gsp.key({Purpose::bank_seed, Direction::h2d, 0, gsp.generation});
    return IvEntry::first(seed, BlockId{id}, 0).rv;
  }

  /// Where in HBM the store reads these IDs, none of which may be cached.
  std::vector<std::uint64_t> addresses_of(Count first, Count count) {
    hbm.visits.clear();
    look_up_all(first, count);
    std::vector<std::uint64_t> addresses;
    for (const FakeMemory::Visit& visit : hbm.visits) {
      if (!visit.is_write) {
        addresses.push_back(visit.address);
      }
    }
    return addresses;
  }

  FakeMemory hbm{bank_size, 100ns};
  FakeGsp gsp;
  std::unique_ptr<IvStore> store = iv_store_seam.make(context.config, "iv_store", context);
  Caller<IvRequest> engine{"engine"};
  Commander front_end{store->orders};
  Tester cpu{store->registers};
  double last_ns = 0;
};

TEST_CASE("An IV cache miss reads HBM and a hit takes 20 cycles") {
  IvRig rig;
  rig.run([&] {
    CHECK((rig.look_up(7, 3).rv == rig.first_rv(7)));
    CHECK(rig.last_ns == about(hit_ns + 100));
    CHECK(rig.look_up(7, 4).counter == 7);
    CHECK(rig.last_ns == about(hit_ns));
    CHECK(rig.counter("gpu.iv_cache.misses") == 1);
    CHECK(rig.counter("gpu.iv_cache.hits") == 1);
    CHECK(rig.hbm.visits.size() == 1);
  });
}

TEST_CASE("An advance is not lost when two channels miss in an HBM that waits") {
  Bench bench{{{"gpu.iv_cache.entries", "1"}}};
  FakeMemory cells{bank_size, 0ns};
  Tester behind{cells.port};
  Target hbm{"hbm", [&](const Transaction& transaction, Time at) {
               catch_up_to(at + (transaction.is_write() ? 4us : 1us));
               return behind.forward(transaction, at);
             }};
  FakeGsp gsp;
  const auto store = iv_store_seam.make(bench.context.config, "iv_store", bench.context);
  store->memory.bind(hbm);
  store->keys.connect(gsp.port);
  Caller<IvRequest> engine{"engine"};
  Caller<CommandRequest> front_end{"front_end"};
  engine.connect(store->requests);
  front_end.connect(store->orders);
  const auto rv_of = [&](std::uint32_t id, Time at) {
    catch_up_to(at);
    IvRequest request{BlockId{id}, 0};
    engine.call(request, at);
    return request.entry.rv;
  };

  bench.spawn([&] { rv_of(2, 10us); }); // its write-back of ID 1 lands at 14 us
  bench.run([&] {
    const Word128 first = rv_of(1, 0us);
    const cmd::Command advance = cmd::AdvanceIv{1};
    CommandRequest request{advance, 0};
    front_end.call(request, global_time());
    CHECK((rv_of(1, 11us) == first + 512));
  });
}

TEST_CASE("The IV cache holds 16 entries and evicts the least recently used") {
  IvRig rig;
  rig.run([&] {
    rig.look_up_all(0, 16);
    rig.look_up(0);
    CHECK(rig.hbm.writes() == 0);
    rig.look_up(16);
    rig.look_up(0);
    rig.look_up_all(2, 15);
    CHECK(rig.counter("gpu.iv_cache.misses") == 17);
    rig.look_up(1);
    CHECK(rig.counter("gpu.iv_cache.misses") == 18);
  });
}

TEST_CASE("An evicted IV entry reaches HBM and reads back and is written only if it changed") {
  IvRig rig{{{"gpu.iv_cache.entries", "1"}}};
  rig.run([&] {
    rig.front_end.order(cmd::AdvanceIv{7});
    const std::uint64_t address = rig.hbm.visits.at(0).address;
    const auto stored_after_eviction = [&] {
      rig.look_up(8);
      return IvEntry::unpack(rig.hbm.get<Word128>(address));
    };
    CHECK((stored_after_eviction().rv == rig.first_rv(7) + 512));
    CHECK((rig.look_up(7).rv == rig.first_rv(7) + 512));
    const Count writes = rig.hbm.writes();
    stored_after_eviction();
    CHECK(rig.hbm.writes() == writes);

    rig.look_up(7, 5);
    CHECK(stored_after_eviction().counter == 5);
    rig.front_end.order(cmd::AdvanceIv{7});
    CHECK((stored_after_eviction().rv == rig.first_rv(7) + 1024));
  });
}

TEST_CASE("Rotation empties the IV Bank and drops the cache without writing it back") {
  IvRig rig;
  rig.run([&] {
    rig.look_up_all(0, 20);
    CHECK(rig.counter("gpu.iv_cache.write_backs") == 4);
    rig.gsp.generation = 1;
    rig.front_end.order(cmd::RotateBankKeys{});
    CHECK((rig.look_up(0).rv == rig.first_rv(0)));
    CHECK((rig.look_up(19).rv == rig.first_rv(19)));
    CHECK(rig.counter("gpu.iv_cache.write_backs") == 4);
    CHECK(all_zero(rig.hbm.bytes(0, bank_size)));
  });
}

TEST_CASE("An ID overflows after as many RVs as the headroom register says") {
  IvRig rig{{{"gpu.iv_store.headroom", "2"}}};
  rig.run([&] {
    CHECK(rig.cpu.get(reg::iv_headroom) == 2);
    rig.front_end.order(cmd::AdvanceIv{7});
    CHECK_FALSE(rig.look_up(7).rotate);
    rig.front_end.order(cmd::AdvanceIv{7});
    rig.look_up_all(100, 16);
    CHECK(rig.look_up(7).rotate);
    CHECK(is_refused("19 bits", [&] { rig.front_end.order(cmd::AdvanceIv{1 << 19}); }));
  });
}

/// How many of `addresses` lie in each bank of each channel.
std::vector<Count> entries_per_bank(const std::vector<std::uint64_t>& addresses, Count stacks) {
  std::vector<Count> entries(stacks * 8 * 16);
  for (const std::uint64_t address : addresses) {
    const auto location = HbmAddressMap{stacks}.locate(GpuAddr{address});
    ++entries.at(location.channel * 16 + location.bank);
  }
  return entries;
}

void check_that_neighbours_spread_evenly(Count stacks) {
  IvRig rig{{{"hbm.stacks", std::to_string(stacks)}}};
  rig.run([&] {
    const Count banks = stacks * 8 * 16;
    for (const Count first : {Count{0}, Count{300'001}, iv_bank_entries - 4 * banks}) {
      CAPTURE(first);
      CHECK(entries_per_bank(rig.addresses_of(first, 4 * banks), stacks) ==
            std::vector<Count>(banks, 4));
    }
  });
}

TEST_CASE("Neighbouring IV entries spread evenly over all channels and banks of one stack") {
  check_that_neighbours_spread_evenly(1);
}
TEST_CASE("Neighbouring IV entries spread evenly over all channels and banks of four stacks") {
  check_that_neighbours_spread_evenly(4);
}
TEST_CASE("Neighbouring IV entries spread evenly over all channels and banks of five stacks") {
  check_that_neighbours_spread_evenly(5);
}

TEST_CASE("Every ID has a place of its own in the IV Bank") {
  IvRig rig;
  rig.run([&] {
    CHECK(rig.cpu.get(reg::iv_bank_size) == bank_size.value);
    std::vector<char> used(iv_bank_entries);
    for (Count first = 0; first < iv_bank_entries; first += 1024) {
      for (const std::uint64_t address : rig.addresses_of(first, 1024)) {
        used.at(address / 16) = address % 16 == 0 ? 1 : 0;
      }
    }
    CHECK(std::ranges::count(used, 0) == 0);
  });
}

} // namespace
} // namespace laegis::test
