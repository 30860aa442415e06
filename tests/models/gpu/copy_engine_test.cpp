#include "models/gpu/copy/copy_engine.h"
#include "tests/models/gpu/fakes.h"

namespace laegis::test {
namespace {

using enum Direction;

constexpr unsigned channel = 1;
constexpr std::uint32_t block_id = 0x5a5a5;
constexpr Word128 rv = (Word128{0x1234} << 64) + 0x200;
constexpr Count first_page = 5; // of its block
constexpr HostAddr bounce{0x10000};
constexpr HostAddr trailers{0x1000};
constexpr GpuAddr frames{0x20000};
constexpr VirtAddr address = VirtAddr{0x7f00'0020'0000}.page(first_page);
constexpr double aes_page_ns = 4096 / 72.0;

cmd::Decrypt decrypt(Count pages, std::uint64_t iv = cmd::channel_counter) {
  return {{{bounce, frames, address, page_size * pages}, trailers, iv}};
}
cmd::Encrypt encrypt(Count pages, std::uint64_t iv = cmd::channel_counter) {
  return {decrypt(pages, iv)};
}

Buffer plaintext(Count page) { return random_bytes(page_size, page); }

struct EngineRig : Bench {
  explicit EngineRig(const Settings& settings = {}) : Bench(settings) {
    engine->host.bind(host.port);
    engine->memory.bind(hbm.port);
    engine->keys.connect(gsp.port);
    engine->ivs.connect(iv_store);
  }

  Commander::Outcome order(const cmd::Command& command) {
    return front_end.order(command, channel);
  }

  oracle::Sealed under_counter(Direction direction, Count page, Count count) {
    return gsp.seal({Purpose::page, direction, channel, gsp.generation}, count, {},
                    plaintext(page));
  }
  oracle::Sealed under_bank(Direction direction, Count page) {
    oracle::Sealed sealed = oracle::gcm(gsp.key({Purpose::bank_page, direction}),
                                        oracle::bank_nonce(rv + first_page + page, block_id),
                                        bytes_of(address.page(page)), plaintext(page));
    sealed.tag = oracle::bank_trailer(sealed.tag, block_id);
    return sealed;
  }

  void stage(Count page, const oracle::Sealed& sealed) {
    host.put(bounce.page(page).value, sealed.ciphertext);
    host.put(trailers.value + 16 * page, sealed.tag);
  }
  void stage_under_counter(Count pages) {
    for (Count page = 0; page < pages; ++page) {
      stage(page, under_counter(h2d, page, page + 1));
    }
  }
  bool host_holds(Count page, const oracle::Sealed& sealed) {
    return same(host.bytes(bounce.page(page).value, page_size), sealed.ciphertext) &&
           same(host.bytes(trailers.value + 16 * page, 16_B), sealed.tag);
  }
  bool hbm_holds(Count page) {
    return same(hbm.bytes(frames.page(page).value, page_size), plaintext(page));
  }
  void fill_hbm(Count pages) {
    for (Count page = 0; page < pages; ++page) {
      hbm.put(frames.page(page).value, plaintext(page));
    }
  }
  bool fails_to_verify(const cmd::Command& command) {
    return failure_of([&] { order(command); }).status == Status::integrity_failure;
  }

  FakeMemory host{1_MiB, 1us};
  FakeMemory hbm{1_MiB, 50ns};
  FakeGsp gsp;
  IvEntry entry{BlockId{block_id}, rv, true};
  Callee<IvRequest> iv_store{"iv_store", [this](IvRequest& request, Time at) {
                               CHECK(request.id == entry.id);
                               entry.count_pages(request.arriving_pages);
                               request.entry = entry;
                               return at + 20ns;
                             }};
  std::unique_ptr<CopyEngine> engine = copy_engine_seam.make(context.config, "engine", context);
  Commander front_end{engine->orders};
};

TEST_CASE("A copy engine opens OpenSSL's pages under a counter that runs on between commands") {
  EngineRig rig;
  rig.run([&] {
    rig.stage_under_counter(2);
    rig.order(decrypt(2));
    CHECK((rig.hbm_holds(0) && rig.hbm_holds(1)));
    rig.stage(0, rig.under_counter(h2d, 0, 3));
    CHECK_NOTHROW(rig.order(decrypt(1)));
    CHECK(rig.fails_to_verify(decrypt(1)));
  });
}

TEST_CASE("A copy engine counts each direction apart and starts again under new keys") {
  EngineRig rig;
  rig.run([&] {
    rig.stage_under_counter(3);
    rig.order(decrypt(3));
    rig.order(encrypt(2));
    CHECK(rig.host_holds(0, rig.under_counter(d2h, 0, 1)));
    CHECK(rig.host_holds(1, rig.under_counter(d2h, 1, 2)));
    rig.gsp.generation = 1;
    rig.order(encrypt(1));
    CHECK(rig.host_holds(0, rig.under_counter(d2h, 0, 1)));
  });
}

TEST_CASE("A copy engine opens OpenSSL's pages under the IV Bank and counts them") {
  EngineRig rig;
  rig.run([&] {
    rig.stage(0, rig.under_bank(h2d, 0));
    rig.stage(1, rig.under_bank(h2d, 1));
    CHECK(in_ns(rig.order(decrypt(2, block_id)).finished) ==
          about(20 + 1000 + 2 * aes_page_ns + 40 + 50));
    CHECK((rig.hbm_holds(0) && rig.hbm_holds(1)));
    CHECK(rig.entry.counter == 2);
  });
}

TEST_CASE("A copy engine seals pages under the IV Bank as OpenSSL does") {
  EngineRig rig;
  rig.run([&] {
    rig.fill_hbm(2);
    rig.order(encrypt(2, block_id));
    CHECK(rig.host_holds(0, rig.under_bank(d2h, 0)));
    CHECK(rig.host_holds(1, rig.under_bank(d2h, 1)));
    CHECK(rig.entry.counter == 0);
  });
}

TEST_CASE("A page with a bad tag never reaches HBM and nor do those after it") {
  EngineRig rig;
  rig.run([&] {
    rig.stage_under_counter(3);
    rig.host.bytes(trailers.value + 16, 16_B).back() ^= std::byte{1};
    const Failure failure = failure_of([&] { rig.order(decrypt(3)); });
    CHECK(failure.status == Status::integrity_failure);
    CHECK(failure.address == address.page(1).value);
    CHECK(failure.channel == channel);
    CHECK(all_zero(rig.hbm.bytes(frames.page(1).value, 8_KiB)));
  });
}

TEST_CASE("Nothing reaches HBM from a bank page with another ID or bytes or address or RV") {
  EngineRig rig;
  rig.run([&] {
    const auto is_rejected = [&](const oracle::Sealed& sealed) {
      rig.stage(0, sealed);
      return rig.fails_to_verify(decrypt(1, block_id));
    };
    const oracle::Sealed good = rig.under_bank(h2d, 0);
    CHECK(is_rejected({good.ciphertext, oracle::bank_trailer(good.tag, block_id ^ 1)}));
    CHECK(is_rejected({plaintext(0), good.tag}));
    CHECK(is_rejected(rig.under_bank(h2d, 1)));
    CHECK(is_rejected(rig.under_bank(d2h, 0)));
    rig.entry.rv += 512;
    CHECK(is_rejected(good));
    CHECK(rig.hbm.writes() == 0);
    rig.entry.rv = rv;
    CHECK_FALSE(is_rejected(good));
  });
}

TEST_CASE("A window of pages pays the link's latency and the depth of the AES pipeline once") {
  EngineRig rig;
  rig.run([&] {
    rig.stage_under_counter(32);
    const auto [accepted, finished] = rig.order(decrypt(32));
    CHECK(accepted == 0ns);
    CHECK(in_ns(finished) == about(1000 + 32 * aes_page_ns + 40 + 50));
  });
}

TEST_CASE("With a window of one a copy engine moves one page after another") {
  EngineRig rig{{{"gpu.copy_engine.window", "1"}}};
  rig.run([&] {
    rig.stage_under_counter(4);
    CHECK(in_ns(rig.order(decrypt(4)).finished) == about(4 * (1000 + aes_page_ns + 40 + 50)));
  });
}

TEST_CASE("An untimed AES pipeline still opens pages") {
  EngineRig rig{{{"gpu.copy_engine.aes_timed", "false"}}};
  rig.run([&] {
    rig.stage_under_counter(4);
    CHECK(rig.order(decrypt(4)).finished == 1050ns);
    CHECK(rig.hbm_holds(3));
  });
}

TEST_CASE("A copy engine copies and zeroes pages and writes page-table words") {
  EngineRig rig;
  rig.run([&] {
    rig.fill_hbm(3);
    rig.order(cmd::CopyToHost{{bounce, frames, address, 8_KiB}});
    CHECK(same(rig.host.bytes(bounce.page(1).value, page_size), plaintext(1)));
    rig.order(cmd::Zero{frames, 2});
    CHECK(all_zero(rig.hbm.bytes(frames.value, 8_KiB)));
    CHECK(rig.hbm_holds(2));
    rig.order(cmd::CopyToGpu{{bounce, frames, address, 8_KiB}});
    CHECK((rig.hbm_holds(0) && rig.hbm_holds(1)));
    rig.order(cmd::WriteEntries{GpuAddr{8}, 3, 100, 10});
    CHECK(rig.hbm.get<std::array<Count, 5>>(0) == std::array<Count, 5>{0, 100, 110, 120, 0});
  });
}

TEST_CASE("A copy engine cuts bytes into messages at the page boundaries of their address") {
  EngineRig rig;
  rig.run([&] {
    const Buffer bytes = random_bytes(Bytes{96 + 4096 + 1}, 7);
    const std::array parts{ByteView{bytes}.first(96), ByteView{bytes}.subspan(96, 4096),
                           ByteView{bytes}.last(1)};
    const cmd::SealedCopy copy{{bounce + 3_B, frames + 77_B, address + 4000_B, size_of(bytes)},
                               trailers,
                               cmd::channel_counter};
    const auto each_message = [&](Direction direction, auto visit) {
      for (Count i = 0, at = copy.host.value; i < parts.size(); at += parts[i++].size()) {
        visit(rig.gsp.seal({Purpose::page, direction, channel}, i + 1, {}, parts[i]), at,
              trailers.value + 16 * i);
      }
    };
    each_message(h2d, [&](const oracle::Sealed& sealed, Count at, Count trailer) {
      rig.host.put(at, sealed.ciphertext);
      rig.host.put(trailer, sealed.tag);
    });
    rig.order(cmd::Decrypt{copy});
    CHECK(same(rig.hbm.bytes(copy.gpu.value, copy.size), bytes));
    CHECK(all_zero(rig.hbm.bytes(frames.value, 77_B)));
    CHECK(all_zero(rig.hbm.bytes((copy.gpu + copy.size).value, page_size)));

    rig.order(cmd::Encrypt{copy});
    each_message(d2h, [&](const oracle::Sealed& sealed, Count at, Count trailer) {
      CHECK(same(rig.host.bytes(at, size_of(sealed.ciphertext)), sealed.ciphertext));
      CHECK(same(rig.host.bytes(trailer, 16_B), sealed.tag));
    });
    CHECK(all_zero(rig.host.bytes((copy.host + copy.size).value, page_size)));
  });
}

TEST_CASE("SKIP_IVS spends counts towards the GPU only and never past the last") {
  EngineRig rig;
  rig.run([&] {
    rig.order(cmd::SkipIvs{5});
    CHECK(rig.host.visits.empty());
    rig.stage(0, rig.under_counter(h2d, 0, 6));
    CHECK_NOTHROW(rig.order(decrypt(1)));
    rig.order(encrypt(1));
    CHECK(rig.host_holds(0, rig.under_counter(d2h, 0, 1)));

    rig.order(cmd::SkipIvs{0xffff'ffff - 7});
    rig.stage(0, rig.under_counter(h2d, 0, 0xffff'ffff));
    CHECK_NOTHROW(rig.order(decrypt(1)));
    CHECK(is_refused("counter is spent", [&] { rig.order(decrypt(1)); }));
    CHECK(is_refused("counter is spent", [&] { rig.order(cmd::SkipIvs{~Count{0}}); }));
  });
}

TEST_CASE("A copy engine refuses impossible commands") {
  EngineRig rig;
  rig.run([&] {
    const auto refuses = [&](const cmd::Command& command, std::string_view cause) {
      return is_refused(cause, [&] { rig.order(command); });
    };
    CHECK(refuses(cmd::Zero{frames, 513}, "at most 512 pages"));
    CHECK(refuses(cmd::CopyToGpu{{bounce, frames, address + 1_B, 2_MiB}}, "at most 512 pages"));
    CHECK(refuses(cmd::CopyToGpu{{bounce, frames, address, Bytes{~Count{0}}}}, "at most 512"));
    CHECK(refuses(cmd::WriteEntries{frames, 0, 0, 0}, "1 to 512 words"));
    CHECK(refuses(cmd::WriteEntries{frames, 513, 0, 0}, "1 to 512 words"));
    CHECK(refuses(cmd::Replay{}, "cannot run REPLAY"));
    CHECK(refuses(decrypt(1, 1 << 19), "19-bit ID"));
    CHECK(refuses(decrypt(513 - first_page, block_id), "pages of one block"));
    rig.entry.rotate = true;
    CHECK(refuses(encrypt(1, block_id), "RV has overflowed"));
    CHECK(rig.hbm.writes() + rig.host.writes() == 0);
  });
}

} // namespace
} // namespace laegis::test
