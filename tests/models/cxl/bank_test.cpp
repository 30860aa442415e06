#include "models/cxl/bank.h"
#include "tests/models/bench.h"
#include "tests/support/dice.h"

#include <set>

namespace laegis::test {
namespace {

constexpr cxl::Bank::Timing timing{.rp = 10ns, .rcd = 20ns, .ras = 40ns};

double wait_ns(cxl::Bank& bank, Count row, Time at) {
  return in_ns(bank.open(row, at, timing).from - at);
}

TEST_CASE("A DRAM bank serves a request that comes late as it stood at that time") {
  cxl::Bank bank;
  CHECK(wait_ns(bank, 1, 1000ns) == 30);
  CHECK(wait_ns(bank, 2, 2000ns) == 30);
  CHECK(wait_ns(bank, 1, 1500ns) == 0);
  CHECK(wait_ns(bank, 1, 1005ns) == 25);
  CHECK(wait_ns(bank, 3, 1600ns) == 30);
  CHECK(wait_ns(bank, 4, 1620ns) == 30 + 30);
  CHECK(wait_ns(bank, 5, 1960ns) == 40 + 50 + 30); // it does not fit before row 2
  CHECK(wait_ns(bank, 5, 3000ns) == 0);
}

TEST_CASE("A DRAM bank's activations are a row cycle apart, in whatever order requests come") {
  Bench bench;
  bench.run([] {
    cxl::Bank bank;
    Dice dice{1};
    std::set<Time> openings;
    Count misses = 0;
    for (int i = 0; i < 5000; ++i) {
      catch_up_to(global_time() + times(1ns, dice.below(150)));
      const Time at = global_time() + times(1ns, dice.below(2000));
      const auto [from, row_missed] = bank.open(dice.below(4), at, timing);
      bank.hold_until(from + times(1ns, dice.below(60)));
      REQUIRE(from >= at + (row_missed ? 30ns : 0ns));
      if (row_missed) {
        ++misses;
        REQUIRE(openings.upper_bound(from - 50ns) == openings.lower_bound(from + 50ns));
        openings.insert(from);
      }
    }
    CHECK(misses > 2500);
  });
}

} // namespace
} // namespace laegis::test
