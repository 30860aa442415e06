#include "models/gpu/mmu/fault_buffer.h"
#include "tests/models/gpu/fakes.h"

#include <numeric>

namespace laegis::test {
namespace {

constexpr std::uint64_t ring = 0x1000;
constexpr std::uint64_t overflow = 1U << 31;

FaultEntry fault_on(Count page) { return {VirtAddr{}.page(page)}; }

struct FaultRig : Bench {
  explicit FaultRig(const std::string& confidential = "false", const std::string& slots = "4")
      : Bench({{"gpu.fault_buffer.entries", slots}, {"gpu.confidential", confidential}}) {
    buffer->host.bind(host.port);
    buffer->keys.connect(gsp.port);
    gmmu.connect(buffer->faults);
  }

  void run_with_ring(const std::function<void()>& body) {
    run([&] {
      cpu.set(reg::fault_ring, ring);
      body();
    });
  }

  void raise_at_once(const std::vector<Count>& pages) {
    for (const Count page : pages) {
      FaultEntry fault = fault_on(page);
      gmmu.call(fault, global_time());
    }
  }
  /// And yields, as the SMs do before a driver can look.
  void raise(const std::vector<Count>& pages) {
    raise_at_once(pages);
    catch_up_to(global_time() + 1us);
  }
  FaultSlot slot(Count index) { return host.get<FaultSlot>(ring + 64 * index); }

  FakeMemory host{8_KiB, 400ns};
  FakeGsp gsp;
  std::unique_ptr<FaultBuffer> buffer = fault_buffer_seam.make(context.config, "faults", context);
  Caller<FaultEntry> gmmu{"gmmu"};
  Tester cpu{buffer->registers};
};

TEST_CASE("Faults fill the ring in order and wrap round") {
  FaultRig rig;
  rig.run_with_ring([&] {
    CHECK(rig.cpu.get(reg::fault_ring_size) == 4);
    rig.raise({10, 11, 12});
    CHECK(rig.cpu.get(reg::fault_put) == 3);
    CHECK(rig.slot(2).valid == 1);
    CHECK(rig.slot(3).valid == 0);
    rig.cpu.set(reg::fault_get, 2);
    rig.raise({13, 14});
    CHECK(rig.cpu.get(reg::fault_put) == 1);
    CHECK(rig.slot(2).entry == fault_on(12).pack());
    CHECK(rig.slot(3).entry == fault_on(13).pack());
    CHECK(rig.slot(0).entry == fault_on(14).pack());
  });
}

TEST_CASE("A full ring drops faults until the driver makes room and clears overflow") {
  FaultRig rig;
  rig.run_with_ring([&] {
    rig.raise({10, 11, 12, 13});
    CHECK(rig.cpu.get(reg::fault_put) == (3 | overflow));
    rig.cpu.set(reg::fault_get, 3);
    rig.raise({14});
    CHECK(rig.counter("gpu.fault_buffer.dropped") == 2);
    rig.cpu.set(reg::fault_get, 3 | overflow);
    rig.raise({15});
    CHECK(rig.cpu.get(reg::fault_put) == 0);
    CHECK(rig.slot(3).entry == fault_on(15).pack());
  });
}

TEST_CASE("Arming gives one interrupt as soon as the ring is not empty") {
  FaultRig rig;
  rig.run_with_ring([&] {
    rig.cpu.set(reg::fault_arm, 1);
    CHECK(rig.host.interrupts.empty());
    rig.raise({10, 11});
    CHECK(rig.host.interrupts == std::vector{0U});
    CHECK(rig.host.visits.at(0).address == ring);
    rig.cpu.set(reg::fault_arm, 1);
    CHECK(rig.host.interrupts.size() == 2);
  });
}

TEST_CASE("Sealed fault entries are numbered over all that were written and not by slot") {
  FaultRig rig{"true"};
  rig.run_with_ring([&] {
    const auto is_sealed = [&](Count index, Count page, Count number) {
      const oracle::Sealed expected =
          rig.gsp.seal({Purpose::fault, Direction::d2h}, number, bytes_of(std::uint8_t{1}),
                       bytes_of(fault_on(page).pack()));
      const FaultSlot slot = rig.slot(index);
      return same(bytes_of(slot.entry), expected.ciphertext) && same(slot.tag, expected.tag);
    };
    rig.raise({10, 11, 12, 13});
    CHECK(is_sealed(0, 10, 1));
    rig.cpu.set(reg::fault_get, 3 | overflow);
    rig.raise({14, 15});
    CHECK(is_sealed(3, 14, 4));
    CHECK(is_sealed(0, 15, 5));
  });
}

TEST_CASE("Faults that come together travel as bursts, and have all arrived when a driver looks") {
  FaultRig rig{"false", "64"};
  rig.host.port.take_bursts();
  std::vector<Count> pages(60);
  std::iota(pages.begin(), pages.end(), 100);
  rig.run_with_ring([&] {
    rig.raise({1, 2, 3, 4, 5, 6, 7, 8, 9, 10});
    rig.cpu.set(reg::fault_get, 10);
    rig.host.visits.clear();
    sc_core::sc_spawn([&] {
      catch_up_to(global_time() + 5ns);
      rig.raise_at_once(pages);
    });
    catch_up_to(global_time() + 6ns);

    CHECK(rig.cpu.get(reg::fault_put) == (10 + 60) % 64);
    for (Count i = 0; i < pages.size(); ++i) {
      CHECK(rig.slot((10 + i) % 64).entry == fault_on(pages[i]).pack());
    }
    REQUIRE(rig.host.visits.size() == 3); // the first alone, and the rest on each side of the end
    CHECK(rig.host.visits.back().address == ring);
    CHECK(rig.host.visits.back().attributes.cargo == DmaKind::fault);
  });
}

TEST_CASE("The fault buffer refuses a fault without a ring and a GET outside it") {
  FaultRig rig;
  rig.run([&] {
    CHECK(is_refused("before FAULT_RING was set", [&] { rig.raise({10}); }));
    CHECK(is_refused("past the end", [&] { rig.cpu.set(reg::fault_get, 4); }));
  });
}

} // namespace
} // namespace laegis::test
