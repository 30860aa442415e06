#include "firmware/uvm/core/prefetcher.h"
#include "tests/firmware/uvm/rig.h"
#include "tests/support/catch.h"

namespace laegis::test {
namespace {

std::unique_ptr<uvm::Prefetcher> tree_at(Count threshold) {
  const Config config{Settings{{"driver.prefetcher.threshold", std::to_string(threshold)}}};
  return uvm::prefetcher_seam.make(config, config);
}

Counts pages_of(const PageMask& mask) {
  Counts pages;
  mask.for_each([&](Count page) { pages.push_back(page); });
  return pages;
}

/// How many pages each fault brings when a block is touched from its start to its end.
Counts sweep(Count threshold) {
  const auto tree = tree_at(threshold);
  Counts steps;
  PageMask resident;
  for (Count page = 0; page < pages_per_block; ++page) {
    if (!resident.test(page)) {
      const PageMask chosen = tree->choose(pages_per_block, resident, PageMask::single(page));
      steps.push_back(chosen.count());
      resident |= chosen;
    }
  }
  return steps;
}

} // namespace

TEST_CASE("The tree prefetcher agrees with worked cases of NVIDIA's driver") {
  struct FirstAndLast {
    Count first;
    Count last;
  };
  struct Case {
    Count block_pages;
    Count resident; // from page 0
    Counts faults;
    std::array<FirstAndLast, 3> migrated; // by threshold
  };
  const std::array<Count, 3> thresholds{1, 51, 91};
  const std::vector<Case> cases{{512, 0, {0}, {{{0, 511}, {0, 15}, {0, 15}}}},
                                {512, 32, {32}, {{{32, 511}, {32, 63}, {32, 47}}}},
                                {512, 256, {256}, {{{256, 511}, {256, 511}, {256, 271}}}},
                                {512, 0, {0, 16, 32}, {{{0, 511}, {0, 63}, {0, 47}}}},
                                {512, 128, {300}, {{{128, 511}, {288, 303}, {288, 303}}}},
                                {80, 32, {64}, {{{32, 79}, {32, 79}, {64, 79}}}},
                                {100, 64, {64}, {{{64, 99}, {64, 99}, {64, 79}}}}};

  for (const Case& each : cases) {
    PageMask faulted;
    for (const Count page : each.faults) {
      faulted.set(page);
    }
    for (std::size_t i = 0; i < thresholds.size(); ++i) {
      CAPTURE(each.block_pages, each.resident, each.faults, thresholds[i]);
      const PageMask chosen =
          tree_at(thresholds[i])->choose(each.block_pages, PageMask{{0, each.resident}}, faulted);
      const auto [first, last] = each.migrated[i];
      CHECK(pages_of(chosen) == sequence(first, last + 1 - first));
    }
  }
}

TEST_CASE("A sequential sweep takes 1 or 6 or 29 faults by the threshold") {
  CHECK(sweep(1) == Counts{512});
  CHECK(sweep(51) == Counts{16, 16, 32, 64, 128, 256});
  CHECK(sweep(91).size() == 29);
}

TEST_CASE("A subtree must be strictly denser than the threshold") {
  CHECK(tree_at(50)->choose(512, {}, PageMask::single(0)).count() == 16);
  CHECK(tree_at(49)->choose(512, {}, PageMask::single(0)).count() == 32);
}

TEST_CASE("The faults of both processors go through the prefetcher") {
  Rig rig{{{"driver.prefetcher.model", "tree"}}};
  const Pages block = rig.allocate_written(pages_per_block);
  CHECK(rig.stat("driver.cpu_faults") == 6);

  for (Count page = 0; page < block.size; ++page) {
    REQUIRE(rig.gpu_sees(block.part(page, 1)));
  }
  CHECK(rig.stat("driver.batches") == 6);
  CHECK(rig.stat("driver.pages_h2d") == pages_per_block);
}

} // namespace laegis::test
