#include "models/base/stats/measured_region.h"
#include "models/base/util/flat_map.h"
#include "models/base/util/page_mask.h"
#include "models/base/util/range_allocator.h"
#include "tests/support/catch.h"

#include <bitset>
#include <random>

namespace laegis::test {
namespace {

using Bits = std::bitset<pages_per_block>;

Bits bits_of(const PageMask& mask) {
  Bits bits;
  mask.for_each([&](Count page) { bits.flip(page); });
  return bits;
}

Bits bits_of(PageRun run) { return ~Bits{} >> (pages_per_block - run.count) << run.first; }

PageRun random_run(std::mt19937_64& random) {
  const Count first = random() % pages_per_block;
  return {first, std::min(pages_per_block - first, random() % 150)};
}

std::vector<PageRun> runs_of(const Bits& bits) {
  std::vector<PageRun> runs;
  for (Count page = 0; page < bits.size(); ++page) {
    if (bits[page] && (page == 0 || !bits[page - 1])) {
      runs.push_back({page, 0});
    }
    if (bits[page]) {
      ++runs.back().count;
    }
  }
  return runs;
}

TEST_CASE("A flat map agrees with std::map as it grows and is cleared") {
  std::mt19937_64 random{1};
  FlatMap<Count> map;
  std::map<std::uint64_t, Count> expected;
  for (Count step = 1; step <= 20'000; ++step) {
    const std::uint64_t key = random() % 2000 << 12; // as page addresses are
    const Count* found = map.find(key);
    REQUIRE((found != nullptr ? *found : 0) == (expected.contains(key) ? expected[key] : 0));
    map[key] += step;
    expected[key] += step;
    if (step % 3000 == 0) {
      map.clear();
      expected.clear();
    }
  }
  std::size_t values = 0;
  map.for_each([&](Count /*value*/) { ++values; });
  CHECK(values == expected.size());
}

TEST_CASE("A page mask behaves as a bitset under random operations") {
  std::mt19937_64 random{1};
  PageMask mask;
  Bits expected;
  for (int step = 0; step < 1000; ++step) {
    CAPTURE(step);
    const PageRun added = random_run(random);
    const PageRun removed = random_run(random);
    const PageRun window = random_run(random);
    mask = (mask | PageMask{added}) - PageMask{removed};
    mask.set(removed.first);
    expected = ((expected | bits_of(added)) & ~bits_of(removed)).set(removed.first);

    REQUIRE(bits_of(mask) == expected);
    REQUIRE(bits_of(mask & PageMask{window}) == (expected & bits_of(window)));
    REQUIRE(mask.count() == expected.count());
    REQUIRE(mask.count_in(window) == (expected & bits_of(window)).count());
    REQUIRE(mask.test(window.first) == expected.test(window.first));
    REQUIRE(mask.runs() == runs_of(expected));
  }
}

TEST_CASE("An empty page mask has no run and a full one has one") {
  CHECK(PageMask{}.none());
  CHECK(PageMask{}.first_run().count == 0);
  const PageMask full{{0, 512}};
  CHECK(full.runs() == std::vector<PageRun>{{0, 512}});
  CHECK(full.first_run(500) == PageRun{500, 12});
  CHECK(PageMask::single(511).any());
}

std::map<std::string, Count> headings_until(Breakdown& breakdown, Time end) {
  const auto parts = Breakdown::by_heading({}, breakdown.settle(end));
  return {parts.begin(), parts.end()};
}

TEST_CASE("Overlapping activities give their time to the one of highest priority") {
  Breakdown breakdown;
  breakdown.add(Activity::link, 30ns, 70ns);
  breakdown.add(Activity::kernel, 0ns, 20ns);
  breakdown.add(Activity::link, 60ns, 75ns);
  breakdown.add(Activity::fault_pending, 10ns, 90ns);
  breakdown.add(Activity::cpu_crypto, 25ns, 40ns);
  const auto headings = headings_until(breakdown, 100ns);
  CHECK(headings.at("kernel") == 20);
  CHECK(headings.at("cpu_crypto") == 15);
  CHECK(headings.at("link") == 35);
  CHECK(headings.at("fault_handling") == 5 + 15);
  CHECK(headings.at("other") == 10);
}

TEST_CASE("The relay takes only the time in which a fault waits for nothing else") {
  Breakdown breakdown;
  breakdown.add(Activity::relay, 0ns, 100ns);
  breakdown.add(Activity::fault_pending, 10ns, 60ns);
  breakdown.add(Activity::driver_work, 20ns, 25ns);
  breakdown.add(Activity::host, 60ns, 90ns);
  const auto headings = headings_until(breakdown, 100ns);
  CHECK(headings.at("relay") == 45);
  CHECK(headings.at("fault_handling") == 5);
  CHECK(headings.at("host") == 30);
  CHECK(headings.at("other") == 20);
}

TEST_CASE("The headings add up exactly though no part is a whole nanosecond") {
  std::mt19937_64 random{GENERATE(1U, 2U, 3U)};
  Breakdown breakdown;
  for (int i = 0; i < 100; ++i) {
    const Time from{random() % 1'000'000};
    breakdown.add(static_cast<Activity>(i % 11), from, from + Time{random() % 20'000});
  }
  Count sum = 0;
  for (const auto& [heading, nanoseconds] : headings_until(breakdown, Time{987'654})) {
    sum += nanoseconds;
  }
  CHECK(sum == 987);
}

TEST_CASE("The measured region leaves out what comes before and after it") {
  Stats stats;
  Breakdown breakdown;
  MeasuredRegion region{stats, breakdown};
  breakdown.add(Activity::kernel, 0ns, 130ns);
  stats.counter("pages") += 5;
  region.start(100ns);
  stats.counter("pages") += 7;
  stats.timer("busy_ns") += 9ns;
  region.extend_to(150ns);
  stats.counter("pages") += 11;

  CHECK(region.duration() == 50ns);
  CHECK(region.counters() == Stats::Values{{"busy_ns", 9}, {"pages", 7}});
  CHECK(region.breakdown_ns().front() == std::pair<std::string, Count>{"kernel", 30});
}

TEST_CASE("A range allocator") {
  RangeAllocator ranges{0x10000, 16_KiB, 4_KiB};
  REQUIRE(ranges.allocate(1_B) == 0x10000U);
  REQUIRE(ranges.allocate(4_KiB + 1_B) == 0x11000U);

  SECTION("refuses more than is left") {
    CHECK_FALSE(ranges.allocate(8_KiB).has_value());
    CHECK(ranges.allocate(4_KiB) == 0x13000U);
    CHECK_FALSE(ranges.allocate(1_B).has_value());
  }
  SECTION("takes the lowest gap that fits") {
    ranges.release(0x10000, 1_B);
    CHECK_FALSE(ranges.allocate(8_KiB).has_value());
    CHECK(ranges.allocate(4_KiB) == 0x10000U);
  }
  SECTION("joins released neighbours") {
    ranges.release(0x10000, 1_B);
    ranges.release(0x11000, 4_KiB + 1_B);
    CHECK(ranges.allocate(16_KiB) == 0x10000U);
  }
}

} // namespace
} // namespace laegis::test
