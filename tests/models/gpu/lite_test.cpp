#include "tests/models/gpu/hbm_encryption_rig.h"

namespace laegis::test {
namespace {

/// Two enciphered chunks meet here, and the tests work round the seam.
constexpr std::uint64_t seam = block_size.value;
constexpr std::uint64_t start = seam - page_size.value;
constexpr std::array<std::uint64_t, 2> tweaks{0x7f00'0080'0000, 0x7f00'0020'0000};

struct LiteRig : HbmEncryptionRig {
  explicit LiteRig(const Settings& settings = {}) : HbmEncryptionRig("lite", settings) {}

  void run_enciphered(const std::function<void()>& body) {
    run([&] {
      for (std::size_t chunk = 0; chunk < tweaks.size(); ++chunk) {
        front_end.order(cmd::SetTweak{GpuAddr{seam * chunk}, tweaks.at(chunk)});
        engine.write(start + page_size.value * chunk, zero_page, {}, {.content = Content::zeros});
      }
      body();
    });
  }

  Buffer enciphered(ByteView two_pages) const {
    const Key key = context.secret("tme-mk 1");
    Buffer whole = oracle::xts_lines(key, tweaks[0] + start, two_pages.first(page_size.value));
    std::ranges::copy(oracle::xts_lines(key, tweaks[1], two_pages.last(page_size.value)),
                      std::back_inserter(whole));
    return whole;
  }
};

constexpr Array<Word> packed{VirtAddr{start}, 2048};
constexpr Array<Word> padded{VirtAddr{start}, 512, true, 16_B};

TEST_CASE("LITE's kernels see plaintext while HBM holds what OpenSSL makes of it") {
  LiteRig rig;
  rig.run_enciphered([&] {
    std::mt19937 random{1}; // NOLINT(cert-msc*)
    for (const Array<Word>& array : {packed, padded}) {
      for (const std::uint64_t page : {start, seam}) {
        rig.engine.write(page, zero_page, {}, {.content = Content::zeros});
      }
      std::vector<Word> plain(packed.size);
      for (int step = 0; step < 400; ++step) {
        access_at_random(rig, array, plain, random);
      }
      CHECK(
          same(rig.hbm.cells.bytes(start, 8_KiB), rig.enciphered(std::as_bytes(std::span{plain}))));
    }
  });
}

TEST_CASE("LITE's engines move ciphertext and a chunk without a tweak stays in clear") {
  LiteRig rig;
  rig.run_enciphered([&] {
    PageBuffer page;
    CHECK(rig.engine.read(start, page, {}).ciphertext);
    CHECK(same(page, ByteView{rig.enciphered(Buffer(8192))}.first(page.size())));

    const Array<Word> clear{VirtAddr{2 * seam}, 1};
    const std::array<Word, 1> word{42};
    CHECK(rig.kernel([&](Block& block) { block.store(clear.slice(0, 1), word); }).operations == 0);
    CHECK(rig.hbm.cells.get<Word>(2 * seam) == 42);
    CHECK(!rig.engine.read(2 * seam, page, {}).ciphertext);

    CHECK(is_refused("start of a 2 MiB chunk",
                     [&] { rig.front_end.order(cmd::SetTweak{GpuAddr{64}, 0}); }));
    CHECK(is_refused("start of a 2 MiB chunk",
                     [&] { rig.front_end.order(cmd::SetTweak{GpuAddr{3 * seam}, 0}); }));
  });
}

TEST_CASE("LITE charges an AES call for each block and each tweak") {
  LiteRig rig{{{"gpu.memory_encryption.aes_operations", "1000"}}};
  rig.run_enciphered([&] {
    std::array<Word, 32> words{};
    const auto warp = rig.kernel([&](Block& block) { block.load(packed.slice(0, 32), words); });
    CHECK(warp.operations == (8 + 2) * 1000 + 8 * 16);
    CHECK(warp.ns == about(100 + 340));
    CHECK(!warp.holds_up);

    const auto spread = rig.kernel([&](Block& block) { block.load(padded.slice(0, 32), words); });
    CHECK(spread.operations == (32 + 8) * 1000);

    // Both ends share their blocks, which are read and deciphered first.
    const auto ragged = rig.kernel([&](Block& block) { block.store(packed.slice(1, 10), words); });
    CHECK(ragged.operations == (3 + 1 + 2) * 1000 + 3 * 16);
    CHECK(ragged.ns == about(2 * (100 + 340)));
    const auto own = rig.kernel([&](Block& block) { block.store(padded.slice(1, 1), words); });
    CHECK(own.ns == about(340 + 100));
  });
}

TEST_CASE("LITE's naive shuffles wait for idle lanes and for each load") {
  LiteRig rig{{{"gpu.memory_encryption.masked_shuffle", "false"},
               {"gpu.memory_encryption.delayed_shuffle", "false"}}};
  rig.run_enciphered([&] {
    std::array<Word, 32> words{};
    const auto load = [&](const Region<Word>& region) {
      return rig.kernel([&](Block& block) { block.load(region, words); });
    };
    CHECK(load(packed.slice(0, 32)).ns == about(440));
    CHECK(load(packed.slice(0, 20)).ns == about(880));
    CHECK(load(packed.slice(0, 32)).holds_up);
    // A padded element is a block by itself, and needs no shuffle.
    CHECK(load(padded.slice(0, 20)).ns == about(440));
    CHECK(!load(padded.slice(0, 20)).holds_up);
  });
}

} // namespace
} // namespace laegis::test
