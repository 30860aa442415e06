#include "models/gpu/memory/l2.h"
#include "models/hbm/hbm.h"
#include "models/tlm/direct_port.h"
#include "tests/models/bench.h"

namespace laegis::test {
namespace {

/// One set of 16 lines, and banks that serve two sectors a nanosecond.
struct L2Rig : Bench {
  L2Rig()
      : Bench({{"gpu.l2.model", "sectored"},
               {"gpu.l2.size", "2KiB"},
               {"gpu.l2.banks", "2"},
               {"gpu.clock", "1GHz"}}) {
    sm.bind(l2->port());
  }

  double access_ns(AccessType type, std::uint64_t address, Bytes size, std::byte* data = nullptr) {
    clock += 1us;
    const Extent extent{address, size, data};
    return in_ns(sm.transfer({&extent, 1}, type, nullptr, clock) - clock);
  }

  std::unique_ptr<Memory> hbm = hbm_seam.make(context.config, "hbm", context);
  std::unique_ptr<Memory> l2 = l2_seam.make(context.config, "l2", context, *hbm);
  DirectPort sm{"sm"};
  Time clock{};
};

TEST_CASE("L2 fetches only the sectors that it lacks, and serves the others at its banks' pace") {
  L2Rig rig;
  rig.run([&] {
    CHECK(rig.access_ns(AccessType::read, 30, 4_B) == about(2 + 14 + 14 + 14));
    CHECK(rig.counter("hbm.bytes") == 64);
    rig.access_ns(AccessType::read, 0, 2_KiB);
    CHECK(rig.access_ns(AccessType::read, 0, 2_KiB) == about(64 / 2.0));
    CHECK(rig.counter("hbm.bytes") == 2048);
    CHECK(rig.counter("gpu.l2.hits") == 2 + 64);
    CHECK(rig.counter("gpu.l2.misses") == 64);

    rig.access_ns(AccessType::read, 0, 4_B);
    rig.access_ns(AccessType::read, 2048, 4_B); // ousts the line at 128
    CHECK(rig.access_ns(AccessType::read, 0, 4_B) == about(0.5));
    CHECK(rig.access_ns(AccessType::read, 128, 4_B) == about(1 + 14));
  });
}

TEST_CASE("L2 fetches a sector that is written in part, and writes back only dirty ones") {
  L2Rig rig;
  rig.run([&] {
    Buffer bytes = random_bytes(40_B, 1);
    rig.access_ns(AccessType::write, 0, 40_B, bytes.data());
    rig.access_ns(AccessType::read, 64, 32_B);
    CHECK(rig.counter("hbm.bytes") == 32 + 32);
    rig.access_ns(AccessType::read, 4096, 2_KiB);
    CHECK(rig.counter("hbm.bytes") == 64 + 2048 + 64);

    Buffer stored(40);
    CHECK(rig.sm.read(0, stored, rig.clock).content == Content::bytes);
    CHECK(same(stored, bytes));
  });
}

TEST_CASE("L2 forgets what another unit overwrites") {
  L2Rig rig;
  rig.run([&] {
    rig.access_ns(AccessType::write, 0, 128_B);
    rig.sm.write(32, Buffer(64), rig.clock);
    rig.access_ns(AccessType::read, 0, 128_B);
    CHECK(rig.counter("gpu.l2.hits") == 2);
    rig.access_ns(AccessType::read, 4096, 2_KiB);
    // The other unit's write, two fills, and the two sectors that are still dirty.
    CHECK(rig.counter("hbm.bytes") == 64 + 64 + 2048 + 64);
  });
}

} // namespace
} // namespace laegis::test
