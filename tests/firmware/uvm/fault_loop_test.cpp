#include "tests/firmware/uvm/rig.h"
#include "tests/support/catch.h"

namespace laegis::test {

TEST_CASE("A launch returns at once and synchronize waits for the kernels in order") {
  Rig rig;
  rig.gpu.kernel = [&] { rig.threads.sleep(1ms); };
  rig.launch();
  rig.launch();
  CHECK(rig.gpu.executed<cmd::Launch>().empty());

  rig.runtime.synchronize();
  const auto launches = rig.gpu.executed<cmd::Launch>();
  REQUIRE(launches.size() == 2);
  CHECK(launches[0].kernel < launches[1].kernel);
  CHECK(launches[0].channel == Hardware{}.copy_engines);
  CHECK(rig.stat("runtime.launches") == 2);
}

TEST_CASE("The measured region runs from the first launch to the end of the last") {
  Rig rig;
  rig.allocate_written(4);
  rig.settle();
  rig.gpu.kernel = [&] { rig.threads.sleep(1ms); };
  const Time start = rig.hal.now();
  rig.launch();
  rig.runtime.synchronize();
  const Time end = rig.hal.now();
  rig.settle();
  rig.runtime.synchronize();

  CHECK(rig.context.region.duration() == end - start);
  CHECK(rig.context.region.counters().at("driver.cpu_faults") == 0);
}

TEST_CASE("A batch takes the oldest faults up to its size and the flush drops the rest") {
  Rig rig{{{"driver.batch_size", "4"}}};
  const Pages pages = rig.allocate_written(16);
  rig.fault(pages.part(0, 10));

  REQUIRE(rig.batches.size() == 1);
  CHECK(rig.batches[0].buffered == 10);
  CHECK(rig.batches[0].faults == 4);
  CHECK(rig.batches[0].pages == 4);
  CHECK(rig.on_gpu(pages) == sequence(0, 4));

  // This is entry 11, which opens only if the numbers of the six dropped were skipped.
  rig.fault(pages.part(15, 1));
  CHECK(rig.on_gpu(pages) == Counts{0, 1, 2, 3, 15});
  CHECK(rig.stat("driver.faults") == 5);
}

TEST_CASE("A coalesced queue keeps what a batch leaves and has each page once") {
  Rig rig{{{"driver.batch_size", "2"}, {"driver.batching.model", "coalesced-queue"}}};
  const Pages pages = rig.allocate_written(16);
  for (const Count page : Counts{7, 7, 3, 7, 9, 3, 1, 5}) {
    rig.gpu.raise(pages.at(page));
  }
  rig.settle();
  CHECK(rig.batches.at(0).buffered == 5);
  CHECK(rig.on_gpu(pages) == Counts{3, 7});

  rig.fault(pages.part(5, 1));
  CHECK(rig.on_gpu(pages) == Counts{1, 3, 7, 9});
}

TEST_CASE("A batch pays for each entry and waits for the launch of each push") {
  Rig rig{{{"driver.batch_preparation", "0ns"},
           {"driver.page_preparation", "0ns"},
           {"driver.entry_preparation", "100us"},
           {"driver.launch_wait", "2ms"}}};
  const Pages pages = rig.allocate_written(3 * pages_per_block);
  for (const Count page : Counts{0, 0, 1, 512, 1024}) {
    rig.gpu.raise(pages.at(page));
  }
  rig.settle();
  const BatchRecord& batch = rig.batches.at(0);
  CHECK(batch.prepare == 500us);
  CHECK(batch.transfer / 2ms == 3);
  CHECK(batch.replay / 2ms == 1);
}

TEST_CASE("A batch is merged and sorted by address") {
  Rig rig;
  const Pages pages = rig.allocate_written(2 * pages_per_block);
  for (const Count page : Counts{600, 3, 1, 600, 2, 9, 3}) {
    rig.gpu.raise(pages.at(page));
  }
  rig.settle();

  Counts sealed;
  for (const Seal& seal : rig.hal.seals()) {
    sealed.push_back((seal.address - pages.base) / page_size);
  }
  CHECK(sealed == Counts{1, 2, 3, 9, 600});
  CHECK(rig.gpu.executed<cmd::Decrypt>().size() == 3);
  CHECK(rig.stat("driver.faults") == 7);
}

TEST_CASE("A fault that arrives during a batch survives the flush unless most were duplicates") {
  const Count duplicates = GENERATE(0U, 1U, 2U);
  Rig rig;
  const Pages pages = rig.allocate(2);
  for (Count i = 0; i <= duplicates; ++i) {
    rig.gpu.raise(pages.at(0));
  }
  rig.run_until([&] { return rig.stat("driver.batches") == 1; });
  rig.fault(pages.part(1, 1));
  CHECK(rig.on_gpu(pages) == (duplicates == 2 ? Counts{0} : Counts{0, 1}));
}

TEST_CASE("One replay follows all the copies of a batch on every channel") {
  Rig rig;
  const Pages pages = rig.allocate_written(2 * pages_per_block);
  rig.gpu.delay(1, 1ms);
  rig.fault(pages.part(pages_per_block - 1, 2));

  const auto copies = rig.gpu.executed<cmd::Decrypt>();
  const auto replays = rig.gpu.executed<cmd::Replay>();
  REQUIRE(copies.size() == 2);
  REQUIRE(replays.size() == 1);
  CHECK(copies[0].channel != copies[1].channel);
  CHECK(replays[0].time > rig.gpu.executed<cmd::InvalidateTlb>().back().time);
  CHECK(replays[0].time > copies[1].time);
}

TEST_CASE("A fault on a page that is already mapped is only replayed") {
  Rig rig;
  const Pages page = rig.allocate_written(1);
  rig.fault(page);
  rig.fault(page);
  CHECK(rig.gpu.executed<cmd::Decrypt>().size() == 1);
  CHECK(rig.gpu.executed<cmd::Replay>().size() == 2);
}

TEST_CASE("A fault outside any allocation is cancelled and the rest of its batch is served") {
  Rig rig;
  const Pages pages = rig.allocate(3);
  const VirtAddr bad = pages.at(GENERATE(3U, 512U, 1U << 30));
  rig.gpu.raise(bad);
  rig.fault(pages);

  const auto cancels = rig.gpu.executed<cmd::Cancel>();
  REQUIRE(cancels.size() == 1);
  CHECK(cancels[0].address == bad);
  CHECK(cancels[0].time < rig.gpu.executed<cmd::Replay>().at(0).time);
  CHECK(rig.on_gpu(pages) == sequence(0, 3));
}

TEST_CASE("The fault ring wraps and recovers from overflow") {
  Rig rig{{{"driver.batch_size", "5"}}, {.fault_slots = 8}};
  CHECK(rig.gpu_sees(rig.allocate_written(100)));
  CHECK(rig.stat("driver.batches") == 20);
}

TEST_CASE("An altered fault entry ends the run") {
  Rig rig;
  rig.raise(rig.allocate(1));
  rig.memory.flip_bit(HostAddr{rig.gpu.read(reg::fault_ring)});
  CHECK(status_of([&] { rig.settle(); }) == "integrity-failure");
}

TEST_CASE("A batch waits for the wake-up delay and pays for its preparation and its pages") {
  Rig rig{{{"driver.wakeup_delay", "300us"},
           {"driver.batch_preparation", "50us"},
           {"driver.page_preparation", "7us"}}};
  const Pages pages = rig.allocate(10);
  const Time raised = rig.hal.now();
  rig.fault(pages);

  const BatchRecord& batch = rig.batches.at(0);
  CHECK(batch.start - raised == 300us + FakeHal::thread_switch);
  CHECK(batch.prepare == 50us + 10 * 7us);
  CHECK(rig.stat("driver.false_idle_ns") == whole_ns(batch.fetch + batch.prepare));
  CHECK(rig.stat("driver.active_ns") == whole_ns(batch.evict + batch.transfer + batch.replay));
}

TEST_CASE("Further batches of one wake-up pay no delay") {
  const bool stays_awake = GENERATE(false, true);
  Rig rig{{{"driver.wakeup_delay", "1ms"}, {"driver.batches_per_wakeup", stays_awake ? "2" : "1"}}};
  const Pages pages = rig.allocate(2);
  rig.raise(pages.part(0, 1));
  rig.run_until([&] { return rig.stat("driver.batches") == 1; });
  rig.fault(pages.part(1, 1));

  REQUIRE(rig.batches.size() == 2);
  CHECK((rig.batches[1].start - rig.batches[0].start < 1ms) == stays_awake);
}

} // namespace laegis::test
