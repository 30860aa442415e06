#include "models/gpu/mmu/gmmu.h"
#include "tests/models/gpu/fakes.h"

namespace laegis::test {
namespace {

// The tables are written here bit by bit, so that they do not depend on the ABI's helpers.
constexpr std::uint64_t valid = 1;
constexpr std::uint64_t points_into_hbm = 1 << 1;
constexpr std::uint64_t read_only = 1 << 5;
constexpr std::uint64_t every_id_bit = 0xfff0'0000'0000'0fc1;

constexpr std::uint64_t root = 0x1000;
constexpr std::uint64_t pde0 = 0x5000 + 16 * 9;
constexpr std::uint64_t small_table = 0x6000;
constexpr std::uint64_t big_table = 0x7100;
constexpr VirtAddr block{1ULL << 56 | 3ULL << 47 | 5ULL << 38 | 7ULL << 29 | 9ULL << 21};

struct GmmuRig : Bench {
  explicit GmmuRig(const Settings& settings = {}) : Bench(settings) {
    gmmu->memory.bind(hbm.port);
    gmmu->faults.connect(fault_buffer.port);
    sms.connect(gmmu->translations);
    std::uint64_t table = root;
    for (const std::uint64_t index : {1U, 3U, 5U, 7U}) {
      put(table + 8 * index, (table + 0x1000) | points_into_hbm);
      table += 0x1000;
    }
    put(pde0 + 8, small_table | points_into_hbm | every_id_bit);
  }

  void run_with_tables(const std::function<void()>& body) {
    run([&] {
      cpu.set(reg::page_directory, root);
      body();
    });
  }

  void put(std::uint64_t address, std::uint64_t word) { hbm.put(address, bytes_of(word)); }
  void map_page(Count page, std::uint64_t entry) { put(small_table + 8 * page, entry | valid); }

  /// The physical address, or 0 if the access must stall.
  std::uint64_t translate(VirtAddr address, unsigned sm = 0, AccessType access = AccessType::read) {
    Translation request{address, access, sm};
    now += 10us;
    last_ns = in_ns(sms.call(request, now) - now);
    last_size = request.mapping.size;
    return last_size == 0_B ? 0 : (request.mapping.frame + (address - request.mapping.base)).value;
  }

  FakeMemory hbm{32_KiB, 100ns};
  Inbox<FaultEntry> fault_buffer;
  const std::vector<FaultEntry>& faults = fault_buffer.messages;
  std::unique_ptr<Gmmu> gmmu = gmmu_seam.make(context.config, "gmmu", context);
  Caller<Translation> sms{"sms"};
  Commander front_end{gmmu->orders};
  Tester cpu{gmmu->registers};
  Time now{};
  double last_ns = 0;
  Bytes last_size;
};

TEST_CASE("The GMMU finds 4 KiB and 64 KiB pages side by side in one block") {
  GmmuRig rig;
  rig.map_page(511, 0x1'2345'6000);
  rig.put(pde0, big_table | points_into_hbm);
  rig.put(big_table + 16, 0x77'0000 | valid);
  rig.run_with_tables([&] {
    CHECK(rig.translate(block.page(511) + 0xabc_B) == 0x1'2345'6abc);
    CHECK(rig.last_size == 4_KiB);
    CHECK(rig.translate(block + 0x2'fedc_B) == 0x77'fedc);
    CHECK(rig.last_size == 64_KiB);
    CHECK(rig.faults.empty());
  });
}

TEST_CASE("The GMMU writes faults at its own pace and in turn until a replay voids the rest") {
  GmmuRig rig{{{"gpu.gmmu.fault_interval", "1ms"}, {"gpu.gmmu.replay_time", "5us"}}};
  rig.run_with_tables([&] {
    for (const Count page : {0U, 1U, 2U}) {
      rig.translate(block.page(page), 0);
    }
    rig.translate(block.page(10), 1);
    rig.translate(block.page(11), 1);
    catch_up_to(3500us);
    const Commander::Outcome replay = rig.front_end.order(cmd::Replay{});
    CHECK(replay.finished - replay.accepted == 5us);
    catch_up_to(1s);
    std::vector<Count> pages;
    pages.reserve(rig.faults.size());
    for (const FaultEntry& fault : rig.faults) {
      pages.push_back((fault.page - block) / page_size);
    }
    CHECK(pages == std::vector<Count>{0, 10, 1, 11});
  });
}

TEST_CASE("The GMMU finds a 2 MiB page in PDE0 itself") {
  GmmuRig rig;
  rig.put(pde0, 0x4060'0000 | valid);
  rig.run_with_tables([&] {
    CHECK(rig.translate(block + 0x1f'fff0_B) == 0x407f'fff0);
    CHECK(rig.last_size == 2_MiB);
    CHECK(rig.translate(block) == 0x4060'0000);
    CHECK(rig.counter("gpu.gmmu.walks") == 1);
  });
}

TEST_CASE("A TLB hit is free and another SM walks only the levels that are not cached") {
  GmmuRig rig;
  rig.map_page(0, 0x9000);
  rig.run_with_tables([&] {
    constexpr double walker_ns = (2 + 100) * gpu_cycle_ns;
    rig.translate(block);
    CHECK(rig.last_ns == about(walker_ns + 6 * 100));
    rig.translate(block + 8_B);
    CHECK(rig.last_ns == about(0));
    rig.translate(block, 1);
    CHECK(rig.last_ns == about(walker_ns + 2 * 100));
    CHECK(rig.counter("gpu.gmmu.tlb_hits") == 1);
  });
}

TEST_CASE("A full TLB drops its least recently used entry") {
  GmmuRig rig{{{"gpu.gmmu.tlb_entries", "2"}}};
  rig.run_with_tables([&] {
    for (const Count page : {0U, 1U, 0U, 2U, 0U}) {
      rig.map_page(page, 0x9000);
      rig.translate(block.page(page));
    }
    CHECK(rig.counter("gpu.gmmu.walks") == 3);
    rig.translate(block.page(1));
    CHECK(rig.counter("gpu.gmmu.walks") == 4);
  });
}

TEST_CASE("A stale translation lasts until its range is invalidated in every TLB") {
  GmmuRig rig;
  rig.run_with_tables([&] {
    for (Count page = 0; page < 3; ++page) {
      rig.map_page(page, 0x9000);
      rig.translate(block.page(page), 0);
      rig.translate(block.page(page), 79);
      rig.map_page(page, 0xa000);
    }
    const Time done = rig.front_end.order(cmd::InvalidateTlb{block.page(1), page_size}).finished;
    CHECK(in_ns(done) == about(200 * gpu_cycle_ns));
    for (const unsigned sm : {0U, 79U}) {
      CHECK(rig.translate(block.page(0), sm) == 0x9000);
      CHECK(rig.translate(block.page(1), sm) == 0xa000);
      CHECK(rig.translate(block.page(2), sm) == 0x9000);
    }
    rig.cpu.set(reg::page_directory, root);
    CHECK(rig.translate(block.page(0)) == 0xa000);
  });
}

TEST_CASE("Invalidating part of a large page drops all of it") {
  GmmuRig rig;
  rig.put(pde0, 0x20'0000 | valid);
  rig.run_with_tables([&] {
    CHECK(rig.translate(block) == 0x20'0000);
    rig.put(pde0, 0);
    rig.front_end.order(cmd::InvalidateTlb{block.page(100), page_size});
    CHECK(rig.translate(block) == 0);
  });
}

TEST_CASE("A fault says which page and access and SM and which level is missing") {
  GmmuRig rig;
  rig.run_with_tables([&] {
    CHECK(rig.translate(block.page(3) + 8_B, 42, AccessType::write) == 0);
    CHECK(rig.translate(block + block_size) == 0);
    CHECK(rig.translate(block + 1_GiB) == 0);
  });
  REQUIRE(rig.faults.size() == 3);
  CHECK(rig.faults[0].page == block.page(3));
  CHECK(rig.faults[0].access == AccessType::write);
  CHECK(rig.faults[0].client == 42);
  CHECK(rig.faults[0].type == FaultType::pte);
  CHECK(rig.faults[1].type == FaultType::pde);
  CHECK(rig.faults[2].type == FaultType::pde);
}

TEST_CASE("A read-only page faults on writes and atomics even from the TLB") {
  GmmuRig rig;
  rig.map_page(0, 0x9000 | read_only);
  rig.run_with_tables([&] {
    CHECK(rig.translate(block) == 0x9000);
    CHECK(rig.translate(block, 0, AccessType::write) == 0);
    CHECK(rig.translate(block, 0, AccessType::atomic) == 0);
    CHECK(rig.faults.at(0).type == FaultType::read_only);
    CHECK(rig.translate(block, 1) == 0x9000);
    rig.map_page(0, 0x9000);
    rig.front_end.order(cmd::Replay{});
    CHECK(rig.translate(block, 0, AccessType::write) == 0x9000);
  });
}

TEST_CASE("A TLB raises only so many faults between replays") {
  GmmuRig rig{{{"gpu.gmmu.faults_per_tlb", "4"}}};
  rig.run_with_tables([&] {
    for (Count page = 0; page < 10; ++page) {
      rig.translate(block.page(page));
    }
    CHECK(rig.faults.size() == 4);
    rig.translate(block.page(9), 1);
    CHECK(rig.faults.size() == 5);
    rig.front_end.order(cmd::Replay{});
    rig.translate(block.page(0));
    CHECK(rig.faults.size() == 6);
  });
}

Count faults_when_three_sms_miss_one_page_twice(const std::string& coalesce) {
  GmmuRig rig{{{"gpu.gmmu.coalesce_faults", coalesce}}};
  rig.run_with_tables([&] {
    for (unsigned miss = 0; miss < 6; ++miss) {
      rig.translate(block + 8_B * miss, miss % 3);
    }
  });
  return rig.faults.size();
}

TEST_CASE("SMs that miss the same page share one fault") {
  CHECK(faults_when_three_sms_miss_one_page_twice("true") == 1);
}
TEST_CASE("Without coalescing each SM raises a fault of its own") {
  CHECK(faults_when_three_sms_miss_one_page_twice("false") == 3);
}

} // namespace
} // namespace laegis::test
