#include "models/pcie/link.h"
#include "tests/models/bench.h"

namespace laegis::test {
namespace {

// Generation 5 with 16 lanes carries 64 bytes a nanosecond, and a TLP adds 24 to each 256.
constexpr double flight_ns = 400;
constexpr double page_ns = (4096 + 16 * 24) / 64.0;
constexpr double request_ns = 24 / 64.0;

struct LinkRig : Bench {
  explicit LinkRig(const Settings& settings = {}) : Bench(settings) {
    link->to_host.bind(host.port);
    link->to_device.bind(device.port);
  }

  /// When the last of `pages` that the GPU writes all at once arrives.
  double burst_ns(int pages) {
    double last = 0;
    for (int page = 0; page < pages; ++page) {
      last = gpu.write_ns(0, page_size, {});
    }
    return last;
  }

  FakeMemory host{8_KiB, 0ns};
  FakeMemory device{8_KiB, 0ns};
  std::unique_ptr<Link> link = link_seam.make(context.config, "pcie", context);
  Tester cpu{link->from_host};
  Tester gpu{link->from_device};
};

TEST_CASE("A write crosses the link once and a read twice") {
  LinkRig rig;
  rig.run([&] {
    CHECK(rig.cpu.write_ns(0, 8_B, 0us) == about(flight_ns + (8 + 24) / 64.0));
    CHECK(rig.cpu.read_ns(0, 8_B, 1us) == about(2 * flight_ns + request_ns + (8 + 24) / 64.0));
    CHECK(rig.gpu.read_ns(0, page_size, 2us) == about(2 * flight_ns + request_ns + page_ns));
    CHECK(rig.gpu.write_ns(0, 257_B, 4us) == about(flight_ns + (257 + 2 * 24) / 64.0));
  });
}

TEST_CASE("Pages in one direction queue at the link's rate less the TLP overhead") {
  LinkRig rig;
  rig.run([&] {
    CHECK(rig.burst_ns(100) == about(flight_ns + 100 * page_ns));
    CHECK(rig.counter("pcie.d2h.bytes") == 100 * 4096);
    CHECK(rig.counter("pcie.h2d.bytes") == 0);
  });
}

TEST_CASE("Generation 3 has a quarter of the rate of generation 5") {
  LinkRig rig{{{"pcie.generation", "3"}}};
  rig.run([&] { CHECK(rig.burst_ns(100) == about(flight_ns + 400 * page_ns)); });
}

TEST_CASE("Generation 6 on half the lanes has the rate of generation 5") {
  LinkRig rig{{{"pcie.generation", "6"}, {"pcie.lanes", "8"}}};
  rig.run([&] { CHECK(rig.burst_ns(100) == about(flight_ns + 100 * page_ns)); });
}

TEST_CASE("Pages queue even where each fits in one TLP") {
  LinkRig rig{{{"pcie.max_payload", "4KiB"}}};
  rig.run([&] { CHECK(rig.burst_ns(100) == about(flight_ns + 100 * (4096 + 24) / 64.0)); });
}

TEST_CASE("Each piece of a burst is a TLP at its own time, and reaches a plain target alone") {
  LinkRig rig;
  constexpr double entry_ns = (64 + 24) / 64.0;
  rig.run([&] {
    const Buffer entries = random_bytes(192_B, 1);
    const std::array<Time, 3> delays{0ns, 10ns, 900ns};
    const Burst burst{64_B, delays};
    const Time done = rig.gpu.write(128, entries, {}, {.cargo = DmaKind::fault, .burst = &burst});
    CHECK(in_ns(done) == about(900 + entry_ns + flight_ns));
    CHECK(same(rig.host.bytes(128, size_of(entries)), entries));
    REQUIRE(rig.host.visits.size() == 3);
    CHECK(rig.host.visits.back().address == 128 + 2 * 64);
    CHECK(rig.host.visits.back().attributes.cargo == DmaKind::fault);
    CHECK(rig.host.visits.back().attributes.burst == nullptr);
    CHECK(rig.gpu.write_ns(0, page_size, {}) == about(2 * entry_ns + page_ns + flight_ns));
  });
}

TEST_CASE("An interceptor gets a burst in pieces, and its refusal of one ends the burst") {
  LinkRig rig;
  std::vector<Bytes> sizes;
  rig.link->from_device.intercept([&](const Transaction& each, Time at, const auto& next) {
    sizes.push_back(each.size());
    if (sizes.size() < 3) {
      return next(each, at);
    }
    each.refuse("the third");
    return at;
  });
  rig.run([&] {
    const std::array<Time, 10> delays{};
    const Burst burst{64_B, delays};
    CHECK(is_refused("the third", [&] { rig.gpu.write_ns(0, 640_B, {}, {.burst = &burst}); }));
    CHECK(sizes == std::vector{64_B, 64_B, 64_B});
    CHECK(rig.host.visits.size() == 2);
  });
}

TEST_CASE("A busy direction does not delay the other") {
  LinkRig rig;
  rig.run([&] {
    rig.burst_ns(100);
    CHECK(rig.cpu.write_ns(0, page_size, {}) == about(flight_ns + page_ns));
  });
}

TEST_CASE("The data of a DMA read contends with the host's writes") {
  LinkRig rig;
  rig.run([&] {
    for (int page = 0; page < 100; ++page) {
      rig.cpu.write_ns(0, page_size, {});
    }
    CHECK(rig.gpu.read_ns(0, page_size, {}) == about(flight_ns + 101 * page_ns));
  });
}

TEST_CASE("An interrupt slips in between the packets of a burst") {
  LinkRig rig;
  rig.run([&] {
    rig.burst_ns(100);
    CHECK(rig.gpu.write_ns(interrupt_address.value, 4_B, {}) == about(flight_ns + 28 / 64.0));
  });
}

TEST_CASE("Whatever comes up the link reaches the host as a device's access") {
  LinkRig rig;
  rig.run([&] {
    const Buffer page = random_bytes(page_size, 1);
    rig.gpu.write(0x1000, page, {}, {Requester::trust_domain});
    CHECK(same(rig.host.bytes(0x1000, page_size), page));
    CHECK(rig.host.visits.at(0).attributes.requester == Requester::device);
  });
}

TEST_CASE("Debug transport books nothing on the link and DMI does not cross it") {
  LinkRig rig;
  rig.run([&] {
    Buffer page = random_bytes(page_size, 1);
    CHECK(rig.gpu.debug(tlm::TLM_WRITE_COMMAND, 0, page));
    CHECK(same(rig.host.bytes(0, page_size), page));
    CHECK(rig.counter("pcie.d2h.bytes") == 0);
    CHECK(rig.burst_ns(1) == about(flight_ns + page_ns));
    CHECK_FALSE(rig.gpu.is_granted_dmi());
    CHECK_FALSE(rig.cpu.is_granted_dmi());
  });
}

} // namespace
} // namespace laegis::test
