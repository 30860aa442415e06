#include "tests/models/cpu/counters_rig.h"
#include "tests/support/dice.h"

#include <bitset>
#include <cstring>
#include <set>

namespace laegis::test {
namespace {

constexpr Count pages = 6;
constexpr Count lines = pages * 64;

/// Random reads, writes and clean evictions, in bursts that heat one page while others cool.
/// It knows only the plaintext, and looks at the memory as an attacker would.
class Prober {
public:
  Prober(CountersRig& rig, Count seed) : rig_(rig), dice_(seed) {
    for (Count page = 0; page < pages; ++page) {
      write(4096 * page, page_size);
    }
  }

  void burst() {
    const Count page = dice_.below(pages);
    const Count spread = dice_.pick<Count>({1, 4, 64});
    for (Count steps = dice_.pick<Count>({1, 3, 40}); steps > 0; --steps) {
      const Count line = 64 * page + dice_.below(spread);
      const bool whole_line = !dice_.one_in(8);
      const Count address = 64 * line + (whole_line ? 0 : dice_.below(64));
      const Bytes size{whole_line ? 64
                                  : std::min(dice_.between(1, dice_.pick<Count>({100, 5000})),
                                             64 * lines - address)};
      const bool is_mixed = is_in_transition(page);
      if (dice_.one_in(5)) {
        rig_.evict(64 * line, lines_of(plaintext_, line));
      } else if (dice_.one_in(2)) {
        write(address, size);
        writes_in_transition += is_mixed ? 1 : 0;
      } else {
        REQUIRE(same(rig_.read(address, size), ByteView{plaintext_}.subspan(address, size.value)));
        reads_in_transition += is_mixed ? 1 : 0;
      }
      if (dice_.one_in(4)) { // the module goes on alone
        catch_up_to(rig_.later());
      }
      look_at_memory();
    }
  }

  /// The cache lets a whole page go, which may finish its re-encryption.
  void flush() {
    const Count first = 64 * dice_.below(pages);
    write(64 * first, 64_B);
    for (Count line = first + 1; line < first + 64; ++line) {
      rig_.evict(64 * line, lines_of(plaintext_, line));
    }
    look_at_memory();
  }

  bool reads_back() { return same(rig_.read(0, size_of(plaintext_)), plaintext_); }

  Count reads_in_transition = 0;
  Count writes_in_transition = 0;
  Count pads_reused = 0;

private:
  void write(Count address, Bytes size) {
    const Buffer bytes = random_bytes(size, dice_.word());
    std::ranges::copy(bytes, ByteSpan{plaintext_}.subspan(address).begin());
    rig_.write(address, bytes);
  }

  /// Ciphertext XOR plaintext is the pad, unless the line is under XTS.
  void look_at_memory() {
    const ByteView memory = rig_.dram.bytes(0, size_of(plaintext_));
    for (Count line = 0; line < lines; ++line) {
      std::byte* seen = &ciphertext_[64 * line];
      if (std::memcmp(seen, &memory[64 * line], 64) != 0) {
        std::memcpy(seen, &memory[64 * line], 64);
        const Count pad = from_bytes<Count>(lines_of(ciphertext_, line)) ^
                          from_bytes<Count>(lines_of(plaintext_, line));
        REQUIRE(pad != 0);
        const bool is_xts = rig_.holds_under_xts(64 * line, lines_of(plaintext_, line));
        under_xts_[line / 64].set(line % 64, is_xts);
        pads_reused += !is_xts && !pads_.insert(pad).second ? 1U : 0U;
      }
    }
  }

  bool is_in_transition(Count page) const {
    return under_xts_[page].any() && !under_xts_[page].all();
  }

  CountersRig& rig_;
  Dice dice_;
  Buffer plaintext_ = Buffer(64 * lines);
  Buffer ciphertext_ = Buffer(64 * lines);
  std::array<std::bitset<64>, pages> under_xts_{};
  std::set<Count> pads_;
};

struct Switches {
  bool adaptive = true;
  bool incremental = true;
  bool offloaded = true;
  bool lasting_major = true;
};

void probe(const Switches& on) {
  const auto text = [](bool flag) { return flag ? "true" : "false"; };
  CountersRig rig{{{"model", "aiore"},
                   {"adaptive", text(on.adaptive)},
                   {"incremental", text(on.incremental)},
                   {"offloaded", text(on.offloaded)},
                   {"lasting_major", text(on.lasting_major)},
                   {"tracker.entries", "2"},
                   {"tracker.ways", "2"},
                   {"tracker.period", "200"},
                   {"irebc_entries", "3"},
                   {"irebb_entries", "2"},
                   {"counter_cache.size", "128B"},
                   {"counter_cache.ways", "1"}}};
  rig.run([&] {
    Prober prober{rig, from_environment("LAEGIS_FIRST_PROGRAM", 1)};
    for (int bursts = 0; bursts < 640; ++bursts) {
      bursts % 4 == 3 ? prober.flush() : prober.burst();
    }
    CHECK(prober.reads_back());
    CHECK((prober.pads_reused == 0) == on.lasting_major);

    // The run must have been in every state that the switches allow, and in no other.
    CHECK(rig.count("overflows") > 20);
    CHECK((rig.count("pages_to_ctr") > 20) == on.adaptive);
    CHECK((rig.count("pages_to_xts") > 20) == on.adaptive);
    CHECK((rig.count("lines_by_eviction") > 0) == on.incremental);
    CHECK((rig.count("lines_by_module") > 0) == on.offloaded);
    CHECK((rig.count("lines_by_host") > rig.count("lines_by_module")) == !on.offloaded);
    const bool lingers = on.adaptive && (on.incremental || on.offloaded);
    const Count in_transition = std::min(prober.reads_in_transition, prober.writes_in_transition);
    CHECK((in_transition > (on.incremental ? 50 : 0)) == lingers);
  });
}

#define PROPERTY "AIORE reads back what was written and repeats no pad: "
TEST_CASE(PROPERTY "all on") { probe({}); }
TEST_CASE(PROPERTY "not offloaded") { probe({true, true, false}); }
TEST_CASE(PROPERTY "not incremental") { probe({true, false, true}); }
TEST_CASE(PROPERTY "only adaptive") { probe({true, false, false}); }
TEST_CASE(PROPERTY "not adaptive") { probe({false, true, true}); }
TEST_CASE(PROPERTY "only incremental") { probe({false, true, false}); }
TEST_CASE(PROPERTY "only offloaded") { probe({false, false, true}); }
TEST_CASE(PROPERTY "all off") { probe({false, false, false}); }

TEST_CASE("AIORE repeats pads if its counters start at zero, as the paper's do") {
  probe({.lasting_major = false});
}

} // namespace
} // namespace laegis::test
