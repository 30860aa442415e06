#include "models/cxl/message.h"
#include "models/tlm/deferred_checks.h"
#include "models/tlm/host_memory.h"
#include "tests/models/bench.h"
#include "tests/support/oracle.h"

#if __has_include(<catch2/catch_template_test_macros.hpp>) // Catch2 3
#include <catch2/catch_template_test_macros.hpp>
#endif

#include <set>

namespace laegis::test {
namespace {

// Round figures: a slot takes 1 ns, a line on the DRAM's bus 2 ns, and a cycle 1 ns.
Settings cxl_with(const std::string& mode, const Settings& more) {
  Settings settings{{"cpu.memory.model", "cxl"},
                    {"cpu.memory.ide.mode", mode},
                    {"cpu.memory.link.bandwidth", "17GB/s"},
                    {"cpu.memory.ddr.channel_bandwidth", "32GB/s"},
                    {"cpu.clock", "1GHz"}};
  settings.insert(settings.end(), more.begin(), more.end());
  return settings;
}

struct CxlRig : Bench {
  explicit CxlRig(const std::string& mode, const Settings& more = {})
      : Bench(cxl_with(mode, more)) {}

  void tap(const cxl::Tap& tap) { dynamic_cast<cxl::Tappable&>(*memory).tap(tap); }
  std::optional<Failure> finish() { return dynamic_cast<DeferredChecks&>(*memory).finish_checks(); }
  Count slots(const std::string& direction) const {
    return counter("cpu.memory.link." + direction + ".slots");
  }
  Buffer cells(std::uint64_t address, Bytes size) {
    Buffer bytes(size.value);
    REQUIRE(port.debug(tlm::TLM_READ_COMMAND, address, bytes));
    return bytes;
  }

  std::unique_ptr<Memory> memory = host_memory_seam.make(context.config, "cxl", context);
  Tester port{memory->port()};
};

constexpr double line_hit_ns = 70 + (1 + 5) + 14 + 2; // flight, slots, CL and the burst
constexpr double row_miss_ns = 14 + 14;
constexpr Attributes inside{.in_module = true};

TEST_CASE("A line of CXL memory costs the round trip and its slots and its row") {
  CxlRig rig{"off"};
  rig.run([&] {
    CHECK(rig.port.read_ns(0, 64_B, 1us) == about(line_hit_ns + row_miss_ns));
    CHECK(rig.slots("h2d") == 1);
    CHECK(rig.slots("d2h") == 5);
    CHECK(rig.port.write_ns(64, 64_B, 2us) == about(line_hit_ns));
    CHECK(rig.slots("h2d") == 6);
    CHECK(rig.slots("d2h") == 6);
    rig.port.read_ns(62, 4_B, 3us); // two lines
    CHECK(rig.slots("d2h") == 16);
    CHECK(rig.counter("cpu.memory.ide.macs") == 0);
  });
}

TEST_CASE("Pages stream at the pace of CXL's slowest stage and share each direction") {
  CxlRig rig{"off"};
  rig.run([&] {
    constexpr double page_ns = line_hit_ns + 63 * 5;
    rig.port.read_ns(0, 64_B, {});
    CHECK(rig.port.read_ns(0, page_size, 1us) == about(page_ns));
    CHECK(rig.port.read_ns(0, page_size, 1us) == about(page_ns + 64 * 5));
    CHECK(rig.port.write_ns(0, page_size, 3us) == about(page_ns));
    CHECK(rig.port.read_ns(0, 64_B, 500ns) == about(line_hit_ns)); // from a thread that lags
  });
}

TEST_CASE("Work inside a CXL module books only its DRAM and idealised work books nothing") {
  CxlRig rig{"skid"};
  rig.run([&] {
    CHECK(rig.port.read_ns(0, page_size, {}, {.idealised = true}) == 0);
    rig.cells(0, page_size);
    CHECK(rig.port.write_ns(0, page_size, {}, inside) == about(row_miss_ns + 14 + 128));
    CHECK(rig.slots("h2d") + rig.slots("d2h") == 0);
    // The host's line finds the channel busy, and then has only its way back to go.
    CHECK(rig.port.read_ns(0, 64_B, {}) == about(row_miss_ns + 14 + 128 + 2 + 5 + 35 + 2));
  });
}

TEST_CASE("A CXL device's bank keeps to tRAS and tWR before it opens another row") {
  CxlRig rig{"off"};
  rig.run([&] {
    // Only a row of the same bank closes row 0.
    Time at{};
    const auto closes_row_0 = [&](std::uint64_t address) {
      rig.port.read_ns(0, 64_B, at += 1us, inside);
      rig.port.read_ns(address, 64_B, at += 1us, inside);
      return rig.port.read_ns(0, 64_B, at += 1us, inside) > 20;
    };
    std::uint64_t rival = 8192;
    while (!closes_row_0(rival)) {
      rival += 8192;
      REQUIRE(rival < 8192 * 64);
    }
    CHECK(rival >= 8192 * 32);
    constexpr double miss_ns = row_miss_ns + 14 + 2;
    CHECK(rig.port.read_ns(rival, 64_B, at += 1us, inside) == about(miss_ns));
    CHECK(rig.port.read_ns(0, 64_B, at, inside) == about(14 + 32 + miss_ns));
    CHECK(rig.port.write_ns(0, 64_B, at += 1us, inside) == about(14 + 2));
    CHECK(rig.port.read_ns(rival, 64_B, at, inside) == about(14 + 2 + 30 + miss_ns));
  });
}

TEST_CASE("Two channels of a CXL device serve two rows at once") {
  CxlRig rig{"off", {{"cpu.memory.ddr.channels", "2"}}};
  rig.run([&] {
    CHECK(rig.port.read_ns(0, 16_KiB, {}, inside) == about(row_miss_ns + 14 + 256));
    CHECK(rig.port.read_ns(0, 32_KiB, 1us, inside) == about(14 + 512));
  });
}

TEST_CASE("Skid mode costs an XOR at each end and a slot for each epoch") {
  CxlRig rig{"skid"};
  rig.run([&] {
    CHECK(rig.port.read_ns(0, 64_B, {}) == about(line_hit_ns + row_miss_ns + 4));
    for (int line = 1; line < 512; ++line) {
      rig.port.fetch(0, 64_B);
    }
    CHECK(rig.counter("cpu.memory.ide.macs") == 1 + 5);
    CHECK(rig.slots("h2d") == 512 + 1);
    CHECK(rig.slots("d2h") == 5 * 512 + 5);
  });
}

TEST_CASE("Containment mode fills its flits and waits for a MAC each way") {
  CxlRig rig{"containment", {{"cpu.memory.ide.epoch_flits", "5"}}};
  rig.run([&] {
    CHECK(rig.port.read_ns(0, 64_B, {}) ==
          about(70 + (4 + 4) + (8 + 4) + row_miss_ns + 14 + 2 + 2 * (2 + 40)));
    CHECK(rig.counter("cpu.memory.ide.macs") == 2);
    rig.port.fetch(0, page_size); // 16 flits of requests, and 80 of answers
    CHECK(rig.counter("cpu.memory.ide.macs") == 2 + 4 + 16);
  });
}

TEST_CASE("Each epoch on the CXL link is OpenSSL's AES-256-GCM under a nonce of its own") {
  CxlRig rig{"skid", {{"cpu.memory.ide.epoch_flits", "3"}}};
  constexpr std::size_t epoch_size = std::size_t{3} * 64;
  struct Recording {
    Buffer plaintext;
    Buffer wire;
    std::vector<cxl::Mac> macs;
  };
  std::map<Direction, Recording> recordings;
  const auto append = [](Buffer& to, ByteView more) {
    to.insert(to.end(), more.begin(), more.end());
  };
  rig.tap([&](const cxl::Message& message) {
    Recording& recording = recordings[message.direction];
    append(recording.wire, message.bytes);
    std::ranges::copy(message.macs, std::back_inserter(recording.macs));
  });
  rig.run([&] {
    const auto expect = [&](Direction direction, std::uint64_t address, Count lines,
                            ByteView data) {
      for (Count line = 0; line < lines; ++line) {
        const std::array<Count, 2> header{address + 64 * line, data.empty() ? 0U : 4U};
        append(recordings[direction].plaintext, bytes_of(header));
      }
      append(recordings[direction].plaintext, data);
    };
    for (const Count lines : {1U, 1U, 64U, 3U, 1U, 7U}) {
      const Buffer data = random_bytes(64_B * lines, lines);
      rig.port.write(0x1000, data, {});
      CHECK(same(rig.port.fetch(0x1000, size_of(data)), data));
      expect(Direction::h2d, 0x1000, lines, data);
      expect(Direction::d2h, 0x1000, lines, {});
      expect(Direction::h2d, 0x1000, lines, {});
      expect(Direction::d2h, 0x1000, lines, data);
    }
  });
  CHECK_FALSE(rig.finish());

  std::set<Key> keys;
  for (const auto& [direction, recording] : recordings) {
    const auto [key, mask] = derive_key(rig.context.secret("cxl"), {Purpose::link, direction});
    keys.insert(key);
    REQUIRE(recording.macs.size() == 77 * 6 / 12);
    for (std::size_t epoch = 0; epoch < recording.macs.size(); ++epoch) {
      const auto part = [&](ByteView all) { return all.subspan(epoch * epoch_size, epoch_size); };
      Nonce nonce = mask;
      nonce[0] ^= static_cast<std::byte>(epoch + 1);
      const oracle::Sealed sealed = oracle::gcm(key, nonce, {}, part(recording.plaintext));
      CHECK(same(part(recording.wire), sealed.ciphertext));
      CHECK(same(recording.macs[epoch].tag, ByteView{sealed.tag}.first(12)));
    }
  }
  CHECK(keys.size() == 2);
}

TEST_CASE("Odd sizes and the marks of pages cross an enciphered CXL link") {
  CxlRig rig{"containment"};
  rig.run([&] {
    Buffer flat(20'000);
    const RandomStream random{1};
    for (Count step = 0; step < 100; ++step) {
      const Buffer data = random_bytes(Bytes{1 + random.below(9000, 2 * step)}, step);
      const std::uint64_t address = random.below(flat.size() - data.size(), 2 * step + 1);
      rig.port.write(address, data, {});
      std::ranges::copy(data, &flat[address]);
      CHECK(same(rig.port.fetch(step, 19'001_B), ByteView{flat}.subspan(step, 19'001)));
    }
    PageBuffer page{};
    rig.port.write(0, page, {}, {.content = Content::elided});
    CHECK(rig.port.read(0, page, {}).content == Content::elided);
    rig.port.write(0, zero_page, {}, {.content = Content::zeros});
    CHECK(all_zero(rig.port.fetch(0, page_size)));
  });
}

enum class Harm : std::uint8_t { flip, replay, drop };

/// Moves numbered lines in one direction, and harms the data of the third.
struct AttackedRig : CxlRig {
  AttackedRig(const std::string& mode, Direction direction, Harm harm)
      : CxlRig(mode), direction(direction) {
    tap([=, this](cxl::Message& message) {
      if (message.direction != direction || !message.has_data) {
        return;
      }
      const auto flit = message.bytes.begin() + 16;
      if (++messages < 3) {
        earlier.assign(flit, flit + 64);
      } else if (messages == 3 && harm == Harm::flip) {
        *flit ^= std::byte{1};
      } else if (messages == 3 && harm == Harm::replay) {
        std::ranges::copy(earlier, flit);
      } else if (messages == 3) {
        message.bytes.erase(flit, flit + 64);
      }
    });
  }

  Failure move(Count lines) {
    Failure failure;
    run([&] {
      for (Count line = 0; line < lines && !failed; ++line) {
        Buffer sent = random_bytes(64_B, line);
        Buffer got(64);
        if (direction == Direction::d2h) {
          port.debug(tlm::TLM_WRITE_COMMAND, 64 * line, sent);
          failure = failure_of([&] { port.read(64 * line, got, {}); });
        } else {
          failure = failure_of([&] { port.write(64 * line, sent, {}); });
          got = cells(64 * line, 64_B);
        }
        failed = failure.status != Status::ok;
        // An access that fails may leave its destination as it was.
        bad_lines += same(got, sent) || (failed && all_zero(got)) ? 0U : 1U;
      }
    });
    return failure;
  }

  Direction direction;
  Count messages = 0;
  Count bad_lines = 0;
  bool failed = false;
  Buffer earlier;
};

// SystemC elaborates once, so each combination is a test case of its own.
TEMPLATE_TEST_CASE_SIG("Skid mode delivers a harmed flit and fails at the end of its epoch", "",
                       ((int Way, int How), Way, How), (0, 0), (0, 1), (0, 2), (1, 0), (1, 1),
                       (1, 2)) {
  AttackedRig rig{"skid", Direction{Way}, Harm{How}};
  const Failure failure = rig.move(300);
  CHECK(failure.status == Status::integrity_failure);
  CHECK(contains(failure.cause, Direction{Way} == Direction::h2d ? "device" : "host"));
  CHECK(rig.messages == 103); // the one that holds the 512th slot
  // After a lost flit, the receiver's pads are out of step for the rest of the epoch.
  CHECK(rig.bad_lines == (Harm{How} == Harm::drop ? 101 : 1));
}

TEMPLATE_TEST_CASE_SIG("Containment mode never delivers a harmed flit", "",
                       ((int Way, int How), Way, How), (0, 0), (0, 1), (0, 2), (1, 0), (1, 1),
                       (1, 2)) {
  AttackedRig rig{"containment", Direction{Way}, Harm{How}};
  CHECK(rig.move(300).status == Status::integrity_failure);
  CHECK(rig.messages == 3);
  CHECK(rig.bad_lines == 0);
}

TEMPLATE_TEST_CASE_SIG("An epoch that is open at the end does not hide a flip", "",
                       ((int Way), Way), 0, 1) {
  AttackedRig rig{"skid", Direction{Way}, Harm::flip};
  CHECK(rig.move(4).status == Status::ok);
  const std::optional<Failure> failure = rig.finish();
  REQUIRE(failure);
  CHECK(failure->status == Status::integrity_failure);
}

TEST_CASE("Without IDE a flip on the CXL link is never noticed") {
  AttackedRig rig{"off", Direction::d2h, Harm::flip};
  CHECK(rig.move(300).status == Status::ok);
  CHECK(rig.bad_lines == 1);
  CHECK_FALSE(rig.finish());
}

} // namespace
} // namespace laegis::test
