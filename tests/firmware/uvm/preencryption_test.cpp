#include "tests/firmware/uvm/rig.h"
#include "tests/support/catch.h"

namespace laegis::test {
namespace {

/// Pages pre-encrypted, used and wasted.
Counts tally(Rig& rig) {
  return {rig.stat("driver.preencrypted"), rig.stat("driver.preencrypted_used"),
          rig.stat("driver.preencrypted_wasted")};
}

/// In the order in which their seals began.
Counts sealed_by_helpers(const Rig& rig, const Pages& pages) {
  Counts sealed;
  for (const Seal& seal : rig.seals_of(pages)) {
    if (seal.by_helper) {
      sealed.push_back((seal.address - pages.base) / page_size);
    }
  }
  return sealed;
}

struct Stretch {
  std::string window;
  Time start;
  Time end;
};

/// Nothing for the very instant of a change, which belongs to either side.
std::optional<std::string> window_at(const std::vector<Stretch>& awake, Time time) {
  for (const Stretch& stretch : awake) {
    if (time == stretch.start || time == stretch.end) {
      return std::nullopt;
    }
    if (time > stretch.start && time < stretch.end) {
      return stretch.window;
    }
  }
  return "true_idle";
}

} // namespace

TEST_CASE("Helpers seal from the first launch until synchronize") {
  Rig rig{with_helpers()};
  const Pages pages = rig.allocate_written(pages_per_block);
  rig.settle();
  CHECK(rig.hal.seals().empty());

  rig.launch();
  rig.run_until([&] { return rig.hal.seals().size() >= 32; });
  rig.runtime.synchronize();
  rig.settle();
  CHECK(sealed_by_helpers(rig, pages) == sequence(0, 32));

  rig.launch();
  rig.settle();
  CHECK(sealed_by_helpers(rig, pages) == sequence(0, pages_per_block));
}

TEST_CASE("A head start seals before the measured region and is reported") {
  Rig rig{with_helpers({{"driver.preencrypt.head_start", "2ms"}})};
  rig.allocate_written(64);
  rig.launch();
  CHECK(rig.hal.seals().size() == 64);
  rig.runtime.synchronize();
  CHECK(rig.context.region.duration() < 2ms);
  CHECK(rig.stat("driver.head_start_ns") == 2'000'000);
}

TEST_CASE("Helpers begin a seal only in the windows that are allowed") {
  const std::string allowed = GENERATE("true_idle", "false_idle", "during_service");
  Settings settings;
  for (const std::string window : {"true_idle", "false_idle", "during_service"}) {
    settings.push_back({"driver.preencrypt." + window, window == allowed ? "true" : "false"});
  }
  Rig rig{with_helpers(settings)};
  std::vector<Stretch> awake;
  rig.context.probes.span.listen([&](const Span& span) {
    if (span.track == "driver") {
      const bool false_idle = span.name == "fetch" || span.name == "prepare";
      awake.push_back({false_idle ? "false_idle" : "during_service", span.start, span.end});
    }
  });
  rig.allocate_written(pages_per_block);
  const Pages wanted = rig.allocate_written(64);
  rig.launch();
  rig.fault(wanted);

  std::set<std::string> used;
  for (const Seal& seal : rig.hal.seals()) {
    if (const auto window = window_at(awake, seal.start); window && seal.by_helper) {
      used.insert(*window);
    }
  }
  CHECK(used == std::set{allowed});
}

TEST_CASE(
    "The fault-buffer policy seals what left-over faults would migrate and then their block") {
  Settings settings{{"driver.preencrypt.model", "fault-buffer"}, {"driver.batch_size", "1"}};
  Counts expected;
  Count migrated = 1;
  SECTION("without a prefetcher") { expected = {100, 200}; }
  SECTION("as far as it looks ahead") {
    settings.push_back({"driver.preencrypt.lookahead", "1"});
    expected = {200};
  }
  SECTION("with the prefetcher's choice") {
    settings.push_back({"driver.preencrypt.lookahead", "1"});
    settings.push_back({"driver.prefetcher.model", "tree"});
    expected = sequence(192, 16);
    migrated = 16;
  }
  Rig rig{with_iv_bank(settings)};
  const Pages pages = rig.allocate_written(2 * pages_per_block);
  rig.launch();
  for (const Count page : Counts{0, 200, 100}) {
    rig.gpu.raise(pages.at(page));
  }
  rig.settle();
  for (const Count page : sequence(migrated, pages_per_block - migrated)) {
    if (std::ranges::count(expected, page) == 0) {
      expected.push_back(page);
    }
  }
  CHECK(sealed_by_helpers(rig, pages) == expected);
}

TEST_CASE("Look-ahead comes before the sequential sweep") {
  Rig rig{with_helpers({{"driver.batch_size", "1"}})};
  const Pages swept = rig.allocate_written(pages_per_block);
  const Pages expected = rig.allocate_written(8);
  rig.launch();
  rig.raise(rig.allocate(1));
  rig.fault(expected.part(5, 1));

  CHECK(sealed_by_helpers(rig, expected) == Counts{5, 0, 1, 2, 3, 4, 6, 7});
  CHECK(sealed_by_helpers(rig, swept) == sequence(0, pages_per_block));
  CHECK(rig.seals_of(expected).front().start < rig.seals_of(swept).back().start);
}

TEST_CASE("Helpers seal only pages that are on the CPU alone") {
  Rig rig{with_helpers()};
  const Pages pages = rig.allocate(8);
  rig.runtime.advise(pages.part(2, 1), Advice::read_mostly);
  rig.gpu_write(pages.part(1, 2));
  REQUIRE(rig.host_sees(pages.part(2, 1)));
  rig.host_write(pages.part(4, 2));
  rig.launch();
  rig.settle();
  CHECK(sealed_by_helpers(rig, pages) == Counts{4, 5});
}

TEST_CASE("A helper pays one cipher call for each run of pages") {
  Rig rig{with_helpers({{"driver.preencrypt.run_pages", "10"}})};
  rig.allocate_written(25);
  rig.launch();
  rig.settle();

  std::map<Time, Count> pages_by_call;
  for (const Seal& seal : rig.hal.seals()) {
    ++pages_by_call[seal.end - seal.start];
  }
  CHECK(pages_by_call ==
        std::map<Time, Count>{{FakeHal::cipher_call + 10 * FakeHal::cipher_page, 20},
                              {FakeHal::cipher_call + 5 * FakeHal::cipher_page, 5}});
}

TEST_CASE("Several helpers seal different pages at the same time") {
  Rig rig{with_helpers({{"driver.preencrypt.helpers", "2"}})};
  const Pages pages = rig.allocate_written(64);
  rig.launch();
  rig.settle();
  REQUIRE(sealed_by_helpers(rig, pages) == sequence(0, 64));
  CHECK(rig.hal.seals()[16].start < rig.hal.seals()[0].end);
  CHECK(rig.gpu_sees(pages));
}

TEST_CASE("The staging pool is bounded and a slot is free again once its page has arrived") {
  Rig rig{with_helpers({{"driver.transfer.staging_pool", "80KiB"}})};
  const Pages pages = rig.allocate_written(100);
  rig.launch();
  rig.settle();
  CHECK(sealed_by_helpers(rig, pages) == sequence(0, 20));

  rig.gpu.delay(0, 1ms);
  rig.fault(pages.part(3, 5));
  REQUIRE(sealed_by_helpers(rig, pages) == sequence(0, 25));
  CHECK(rig.hal.seals()[20].start > rig.gpu.executed<cmd::Decrypt>().at(0).time);
  CHECK(rig.gpu_sees(pages));
}

TEST_CASE("Every pre-encrypted page is either used or wasted") {
  Rig rig{with_helpers()};
  const Pages pages = rig.allocate_written(40);
  rig.launch();
  rig.settle();
  CHECK(tally(rig) == Counts{40, 0, 40});

  CHECK(rig.gpu_sees(pages.part(0, 25)));
  rig.host_write(pages.part(30, 3));
  CHECK(tally(rig) == Counts{40, 25, 15});
  rig.free(pages);
  CHECK(tally(rig) == Counts{40, 25, 15});
  CHECK(rig.hal.seals().size() == 40);
}

TEST_CASE("The service thread waits for a page that is being sealed and never seals it twice") {
  Rig rig{with_helpers({{"driver.preencrypt.run_pages", "512"}})};
  const Pages pages = rig.allocate_written(pages_per_block);
  rig.launch();
  CHECK(rig.gpu_sees(pages.part(7, 1)));
  rig.settle();

  const std::vector<Seal> seals = rig.seals_of(pages.part(7, 1));
  REQUIRE(seals.size() == 1);
  const BatchRecord& batch = rig.batches.at(0);
  REQUIRE(batch.start + batch.fetch + batch.prepare < seals[0].end);
  CHECK(rig.gpu.executed<cmd::Decrypt>().at(0).time > seals[0].end);
  CHECK(tally(rig) == Counts{512, 1, 511});
}

TEST_CASE("Pre-encryption is refused with a transfer that seals in order") {
  const std::string message =
      message_of<InputError>([] { const Rig rig{{{"driver.preencrypt.model", "fault-buffer"}}}; });
  CHECK(contains(message, "driver.preencrypt.model"));
  CHECK(contains(message, "counter-iv"));
}

} // namespace laegis::test
