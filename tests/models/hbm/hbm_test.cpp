#include "models/hbm/address_map.h"
#include "models/hbm/hbm.h"
#include "models/tlm/direct_port.h"
#include "tests/models/bench.h"

namespace laegis::test {
namespace {

// Table II at 1 GHz: CL 14, RCD 14, RP 14, RAS 33, WR 16. A 32-byte burst takes 1 ns.
constexpr double hit_ns = 14 + 1;
constexpr double miss_ns = 14 + 14 + 14 + 1;
constexpr std::uint64_t next_row = 1 << 17;

TEST_CASE("Each address bit selects what the mapping string says") {
  std::string fields = "RR.RRRRRRRR.RRRRRRRB.BBCCBDDD.CCCSSSSS";
  std::erase(fields, '.');
  std::ranges::reverse(fields);
  std::map<char, std::uint64_t> weights{{'D', 1}, {'B', 1}, {'R', 1}};
  for (std::size_t bit = 0; bit < fields.size(); ++bit) {
    CAPTURE(bit);
    const auto expected = [&](char field) { return fields[bit] == field ? weights[field] : 0; };
    const auto location = HbmAddressMap{1}.locate(GpuAddr{std::uint64_t{1} << bit});
    CHECK(location.channel == expected('D'));
    CHECK(location.bank == expected('B'));
    CHECK(location.row == expected('R'));
    weights[fields[bit]] *= 2;
  }
}

TEST_CASE("A row's worth of addresses fills one row of every bank of every stack") {
  const Count stacks = GENERATE(1U, 2U, 3U, 5U);
  const HbmAddressMap map{stacks};
  std::map<std::pair<unsigned, unsigned>, int> stripes;
  for (std::uint64_t offset = 0; offset < stacks * next_row; offset += 256) {
    const auto location = map.locate(GpuAddr{7 * stacks * next_row + offset});
    REQUIRE(location.row == 7);
    REQUIRE(location.channel < 8 * stacks);
    ++stripes[{location.channel, location.bank}];
  }
  CHECK(stripes.size() == stacks * 8 * 16);
  CHECK(std::ranges::all_of(stripes, [](const auto& bank) { return bank.second == 4; }));
}

struct HbmRig : Bench {
  explicit HbmRig(const Settings& settings = {}) : Bench(settings) { direct.bind(hbm->port()); }

  double streaming_gb_per_s() {
    double last = 0;
    for (std::uint64_t address = 0; address < (8_MiB).value; address += page_size.value) {
      last = std::max(last, port.read_ns(address, page_size, {}));
    }
    return static_cast<double>((8_MiB).value) / last;
  }

  double direct_ns(AccessType type, const std::vector<Extent>& extents, Time at) {
    return in_ns(direct.transfer(extents, type, nullptr, at) - at);
  }

  std::unique_ptr<Memory> hbm = hbm_seam.make(context.config, "hbm", context);
  Tester port{hbm->port()};
  DirectPort direct{"direct"};
};

TEST_CASE(
    "A well-filled memory forgets a frame only once all that was written there is discarded") {
  HbmRig rig;
  rig.run([&] {
    const Buffer ones(page_size.value, std::byte{1});
    const auto first_byte_at = [&](std::uint64_t address) {
      std::byte found{};
      rig.port.read(address, {&found, 1}, {});
      return std::to_integer<int>(found);
    };
    const std::uint64_t next_frame = block_size.value;
    for (const std::uint64_t address : {std::uint64_t{0}, page_size.value, next_frame}) {
      rig.port.write(address, ones, {});
    }
    rig.port.discard(0, block_size);
    CHECK(first_byte_at(0) == 1);
    rig.port.write((128_MiB).value, Buffer((64_MiB).value), {});

    rig.port.discard(0, page_size);
    rig.port.write(0, ones, {});
    rig.port.discard(page_size.value, page_size);
    CHECK(first_byte_at(0) == 1);
    rig.port.discard(0, page_size);
    CHECK(first_byte_at(0) == 0);
    CHECK(first_byte_at(next_frame) == 1);
  });
}

/// Behind a model that adds a microsecond, and passes requests for DMI on.
struct FrontedRig : HbmRig {
  FrontedRig() {
    below.bind(hbm->port());
    above.bind(front);
  }

  Initiator below{"below"};
  Target front{"front",
               [this](const Transaction& each, Time at) { return below.forward(each, at) + 1us; },
               [this](const Transaction& each, tlm::tlm_dmi& dmi) {
                 return below.request_dmi(each.payload, dmi);
               }};
  DirectPort above{"above"};
};

TEST_CASE("A discard passes only a model that says that it keeps addresses") {
  FrontedRig rig;
  rig.run([&] {
    const auto after_discard = [&] {
      rig.above.discard(0, block_size);
      std::byte found{};
      rig.above.read(0, {&found, 1}, {});
      return std::to_integer<int>(found);
    };
    rig.above.write(0, Buffer((66_MiB).value, std::byte{1}), {});
    CHECK(after_discard() == 1);
    rig.below.pass_discards_of(rig.front);
    CHECK(after_discard() == 0);
  });
}

TEST_CASE("A walk's reads pay for a model in front of HBM, though it passes DMI on") {
  FrontedRig rig;
  rig.run([&] {
    Time at{};
    for (int read = 0; read < 3; ++read) {
      rig.above.read_word<std::uint64_t>(0, at);
    }
    CHECK(at > 3us);
  });
}

TEST_CASE("A memory that is filled in order keeps every byte, and zeros beyond") {
  HbmRig rig;
  rig.run([&] {
    const Buffer written = random_bytes(48_MiB, 1);
    for (std::size_t first = 0; first < written.size(); first += page_size.value) {
      rig.port.write(first, ByteView{written}.subspan(first, page_size.value), {});
    }
    Buffer found((56_MiB).value, std::byte{1});
    rig.port.read(0, found, {});
    CHECK(std::memcmp(found.data(), written.data(), written.size()) == 0);
    CHECK(std::count(found.begin() + std::ssize(written), found.end(), std::byte{}) == 8 << 20);
  });
}

TEST_CASE("One stack streams at nearly 256 GB a second") {
  HbmRig rig;
  rig.run([&] {
    const double rate = rig.streaming_gb_per_s();
    CHECK(rate <= 256);
    CHECK(rate > 0.99 * 256);
  });
}

TEST_CASE("Three stacks have three times the capacity and the bandwidth") {
  HbmRig rig{{{"hbm.stacks", "3"}, {"hbm.capacity", "4MiB"}}};
  CHECK(rig.hbm->size() == 12_MiB);
  rig.run([&] {
    CHECK(rig.streaming_gb_per_s() == Approx(3 * 256).epsilon(0.01));
    const Buffer page = random_bytes(page_size, 1);
    const std::uint64_t last = (12_MiB - page_size).value;
    rig.port.write(last, page, {});
    CHECK(same(rig.port.fetch(last, page_size), page));
    CHECK(is_refused("past the end", [&] { rig.port.fetch(last + 1, page_size); }));
  });
}

TEST_CASE("A stack's capacity must be whole blocks") {
  const Config config{{{"hbm.capacity", "3MiB"}}};
  CHECK(contains(message_of<InputError>([&] { hbm_size(config); }), "multiple of 2MiB"));
}

TEST_CASE("A bank keeps its row open until another row of it is used") {
  HbmRig rig;
  rig.run([&] {
    CHECK(rig.port.read_ns(0, 32_B, 0us) == about(miss_ns));
    CHECK(rig.port.read_ns(32, 32_B, 1us) == about(hit_ns));
    CHECK(rig.port.read_ns(next_row + (1 << 11), 32_B, 2us) == about(miss_ns));
    CHECK(rig.port.read_ns(1 << 12, 32_B, 3us) == about(hit_ns));
    CHECK(rig.port.read_ns(next_row, 32_B, 4us) == about(miss_ns));
    CHECK(rig.port.read_ns(0, 32_B, 5us) == about(miss_ns));
    CHECK(rig.counter("hbm.row_misses") == 4);
  });
}

TEST_CASE("Rows of one bank open one after another and writes add their recovery") {
  HbmRig rig;
  const std::vector<Extent> two_rows{{0, 32_B, nullptr}, {next_row, 32_B, nullptr}};
  rig.run([&] {
    CHECK(rig.direct_ns(AccessType::read, two_rows, 0us) == about(33 + 14 + miss_ns));
    CHECK(rig.direct_ns(AccessType::write, two_rows, 1us) == about(33 + 14 + 16 + miss_ns));
  });
}

TEST_CASE("A direct access books its own channel and no other") {
  HbmRig rig;
  rig.run([&] {
    CHECK(rig.port.is_granted_dmi());
    rig.direct_ns(AccessType::read, std::vector<Extent>(100, {0, 256_B, nullptr}), {});
    CHECK(rig.port.read_ns(0, 32_B, {}) == about(100 * 8 + hit_ns));
    CHECK(rig.port.read_ns(256, 32_B, {}) == about(miss_ns));
    CHECK(rig.counter("hbm.bytes") == 100 * 256 + 2 * 32);
  });
}

TEST_CASE("Transactions see what a direct access wrote and can clear it") {
  HbmRig rig;
  rig.run([&] {
    Buffer bytes = random_bytes(100_B, 1);
    rig.direct_ns(AccessType::write, {{0x1010, 100_B, bytes.data()}}, {});
    CHECK(same(rig.port.fetch(0x1010, 100_B), bytes));
    rig.port.write(0x1000, zero_page, {}, {.content = Content::zeros});
    CHECK(all_zero(rig.port.fetch(0x1000, page_size)));
  });
}

TEST_CASE("Debug transport opens no row of HBM and counts no bytes") {
  HbmRig rig;
  rig.run([&] {
    Buffer page = random_bytes(page_size, 1);
    CHECK(rig.port.debug(tlm::TLM_WRITE_COMMAND, 0, page));
    CHECK(rig.counter("hbm.bytes") == 0);
    CHECK(rig.port.read_ns(0, 32_B, {}) == about(miss_ns));
    CHECK(same(rig.port.fetch(0, page_size), page));
  });
}

} // namespace
} // namespace laegis::test
