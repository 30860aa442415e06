#include "tests/models/gpu/hbm_encryption_rig.h"

namespace laegis::test {
namespace {

constexpr std::uint64_t base = 0x10000;
constexpr Array<Word> words{VirtAddr{base}, 2048};

struct PssmRig : HbmEncryptionRig {
  explicit PssmRig(const Settings& settings = {}) : HbmEncryptionRig("pssm", settings) {}

  bool holds_under(Count counter, std::uint64_t address, ByteView plaintext) {
    return same(hbm.cells.bytes(address, size_of(plaintext)),
                oracle::padded(context.secret("pssm pads"), address, counter, plaintext));
  }
  Count count(const std::string& name) const { return counter("gpu.memory_encryption." + name); }

  double load_ns(Count index) {
    std::array<Word, 1> word{};
    return kernel([&](Block& block) { block.load(words.tile(index, 1, 1, 1), word); }).ns;
  }

  Buffer page = random_bytes(page_size, 1);
};

TEST_CASE("PSSM's kernels and engines see plaintext, through many overflows") {
  PssmRig rig;
  rig.run([&] {
    std::mt19937 random{1}; // NOLINT(cert-msc*)
    std::vector<Word> plain(words.size);
    for (int step = 0; step < 3000; ++step) {
      access_at_random(rig, words, plain, random);
    }
    CHECK(rig.count("overflows") > 1);
    const ByteView expected = std::as_bytes(std::span{plain});
    CHECK(same(rig.engine.fetch(base, page_size), expected.first(4096)));
    CHECK(same(rig.engine.fetch(base + 4096, page_size), expected.last(4096)));
  });
}

TEST_CASE("PSSM's 128th write of a sector re-encrypts the 32 that share its major counter") {
  PssmRig rig{{{"gpu.memory_encryption.partitions", "2"}}};
  rig.run([&] {
    const ByteView page{rig.page};
    rig.engine.write(base, page, {});
    for (int writes = 2; writes < 128; ++writes) {
      rig.engine.write(base, page.first(32), {});
    }
    CHECK(rig.holds_under(127, base, page.first(32)));
    CHECK(rig.holds_under(1, base + 32, page.subspan(32)));

    rig.engine.write(base, page.first(32), {});
    CHECK(rig.count("overflows") == 1);
    CHECK(rig.holds_under(129, base, page.first(32)));
    // Partition 0 has every other 256 bytes, so its first KiB is spread over two.
    for (std::size_t offset = 32; offset < page.size(); offset += 32) {
      const bool in_group = offset < 2048 && offset / 256 % 2 == 0;
      CHECK(rig.holds_under(in_group ? 128 : 1, base + offset, page.subspan(offset, 32)));
    }
  });
}

void check_caught(const std::function<void(PssmRig&)>& attack) {
  PssmRig rig;
  rig.run([&] {
    rig.engine.write(base, rig.page, {});
    attack(rig);
    rig.load_ns(7); // the sector before is intact
    const Failure failure = failure_of([&] { rig.load_ns(8); });
    CHECK(failure.status == Status::integrity_failure);
    CHECK(failure.address == base + 32);
  });
}
TEST_CASE("PSSM catches a bit that flips in HBM") {
  check_caught([](PssmRig& rig) { rig.hbm.cells.bytes(base + 63, 1_B)[0] ^= std::byte{1}; });
}
TEST_CASE("PSSM catches a sector that is moved") {
  check_caught([](PssmRig& rig) { rig.hbm.cells.put(base + 32, rig.hbm.cells.bytes(base, 32_B)); });
}
TEST_CASE("PSSM catches a sector that is put back as it was") {
  check_caught([](PssmRig& rig) {
    const auto old = rig.hbm.cells.get<std::array<std::byte, 32>>(base + 32);
    rig.engine.write(base, rig.page, {});
    rig.hbm.cells.put(base + 32, old);
  });
}

TEST_CASE("PSSM's pad waits only for a counter that misses") {
  PssmRig rig;
  rig.run([&] {
    const double missed = rig.load_ns(0);
    CHECK(missed - rig.load_ns(0) == about(40));
    CHECK(rig.count("counter_misses") == 1);
    // Each partition has its own cache, and a sector of counters covers four of its stripes.
    for (Count stripe = 0; stripe < Count{32} * 8; ++stripe) {
      rig.engine.fetch(base + 256 * stripe, 32_B);
    }
    CHECK(rig.count("counter_misses") == 32 * 2);
    CHECK(rig.count("mac_misses") == 32 * 8);
  });
}

} // namespace
} // namespace laegis::test
