#include "models/abi/push.h"
#include "tests/firmware/uvm/rig.h"
#include "tests/support/catch.h"

#include <random>

namespace laegis::test {
namespace {

Settings with_transfer(const std::string& model) { return {{"driver.transfer.model", model}}; }
Hardware hardware_for(const std::string& model) { return {.confidential = model != "plain"}; }

bool is_counted(Rig& rig, const Seal& seal, KeyId key, Count count) {
  const Nonce mask = derive_key(rig.hal.session_secret(), key).mask;
  return seal.key == key && seal.nonce == counter_nonce(mask, key.channel, count);
}

/// The time that a batch of 100 pages spends on their transfer.
Time transfer_time(const Settings& settings) {
  Rig rig{settings};
  rig.fault(rig.allocate_written(100));
  return rig.batches.at(0).transfer;
}

/// Reads, writes, hints and frees at random. Nothing waits for the work that it leaves in flight.
void exercise(Rig& rig, unsigned seed) {
  std::mt19937 random{seed};
  const auto below = [&](Count limit) { return Count{random()} % limit; };
  std::array<Pages, 4> arrays;
  std::ranges::generate(arrays, [&] { return rig.allocate_written(48); });

  for (int step = 0; step < 300; ++step) {
    CAPTURE(step);
    Pages& array = arrays.at(below(arrays.size()));
    const Count first = below(array.size);
    const Pages part = array.part(first, 1 + below(array.size - first));
    switch (below(10)) {
    case 0: rig.host_write(part); break;
    case 1: rig.gpu_write(part); break;
    case 2: REQUIRE(rig.host_sees(part)); break;
    case 3: REQUIRE(rig.gpu_sees(part)); break;
    case 4: rig.raise(part); break;
    case 5: rig.prefetch(part); break;
    case 6: rig.runtime.prefetch_async(part, Processor::cpu); break;
    case 7: rig.runtime.advise(part, static_cast<Advice>(below(5))); break;
    case 8: rig.gpu.delay(below(2) == 0 ? 0 : 1, times(1us, below(300))); break;
    default:
      if (below(4) == 0) {
        rig.free(array);
        array = rig.allocate(48);
      }
      rig.launch();
    }
  }
  for (const Pages& array : arrays) {
    CHECK(rig.host_sees(array));
  }
}

} // namespace

TEST_CASE("A full ring of pushes makes the driver wait and then wraps") {
  Rig rig{{}, {.confidential = GENERATE(false, true)}};
  rig.gpu.kernel = [&] { rig.threads.sleep(1ms); };
  for (Count i = 0; i < push::ring_slots; ++i) {
    rig.launch();
  }
  CHECK(rig.gpu.executed<cmd::Launch>().empty());
  rig.launch();
  CHECK(rig.gpu.executed<cmd::Launch>().size() == 1);

  for (Count i = 0; i < 2 * push::ring_slots; ++i) {
    rig.launch();
  }
  rig.runtime.synchronize();
  CHECK(rig.gpu.executed<cmd::Launch>().size() == 3 * push::ring_slots + 1);
}

TEST_CASE("A prefetch behind a full ring of kernels does not keep their faults waiting") {
  Rig rig;
  const Pages pages = rig.allocate_written(2);
  rig.gpu.kernel = [&] {
    rig.threads.sleep(1ms);
    rig.gpu_write(pages.part(0, 1));
  };
  for (Count i = 0; i < push::ring_slots; ++i) {
    rig.launch();
  }
  rig.prefetch(pages.part(1, 1));
  rig.runtime.synchronize();
  CHECK(rig.on_gpu(pages) == Counts{0, 1});
}

TEST_CASE("Pushes and semaphores are sealed") {
  Rig rig;
  const unsigned compute = Hardware{}.copy_engines;
  const HostAddr slot = push::slot_of(rig.gpu.ring_of(compute), 1);
  rig.gpu.delay(compute, 1ms);
  rig.launch();
  SECTION("so the GPU refuses an altered push") {
    rig.memory.flip_bit(slot + push::commands_offset);
  }
  SECTION("so the driver refuses a forged semaphore") {
    rig.memory.write(slot, bytes_of(push::Semaphore{1, 1}));
  }
  CHECK(status_of([&] { rig.runtime.synchronize(); }) == "integrity-failure");
}

TEST_CASE("Every transfer carries pages both ways") {
  const std::string model = GENERATE("plain", "free", "counter-iv", "iv-bank");
  CAPTURE(model);
  Rig rig{with_transfer(model), hardware_for(model)};
  const Pages pages = rig.allocate_written(600);
  CHECK(rig.gpu_sees(pages));
  rig.gpu_write(pages.part(500, 20));
  CHECK(rig.host_sees(pages.part(490, 40)));

  CHECK(rig.stat("driver.pages_h2d") == 600);
  CHECK(rig.stat("driver.pages_d2h") == 40);
  CHECK(rig.hal.seals().size() == (model == "plain" ? 0 : 600));
  CHECK(rig.gpu.executed<cmd::CopyToGpu>().empty() == (model != "plain"));
}

TEST_CASE("A page that is altered on its way to the host ends the run") {
  Rig rig{with_transfer(GENERATE("free", "counter-iv", "iv-bank"))};
  const Pages page = rig.allocate(1);
  rig.gpu_write(page);
  rig.context.probes.command.listen([&](const CommandEvent& event) {
    if (const auto* copy = std::get_if<cmd::Encrypt>(&event.command)) {
      rig.memory.flip_bit(copy->host);
    }
  });
  CHECK(status_of([&] { rig.host_write(page); }) == "integrity-failure");
}

TEST_CASE("Demand paging pays a cipher call for each page or each run or nothing") {
  const Time free = transfer_time(with_transfer("free"));
  const Time each_page = 100 * (FakeHal::cipher_call + FakeHal::cipher_page);
  CHECK(transfer_time(with_transfer("counter-iv")) - free == each_page);
  CHECK(transfer_time(with_transfer("iv-bank")) - free == each_page);
  CHECK(transfer_time({{"driver.bulk_demand_cipher", "true"}}) - free ==
        FakeHal::cipher_call + 100 * FakeHal::cipher_page);
}

TEST_CASE("Control messages cost cipher time only on request and never under the free transfer") {
  const Setting charge{"driver.charge_control_cipher", "true"};
  CHECK(transfer_time({charge}) - transfer_time({}) == FakeHal::cipher_call + FakeHal::cipher_page);
  CHECK(transfer_time({charge, {"driver.transfer.model", "free"}}) ==
        transfer_time(with_transfer("free")));
}

TEST_CASE("A bounce buffer is reused only once its push is complete") {
  Rig rig;
  const Pages first = rig.allocate_written(4);
  const Pages second = rig.allocate_written(4);
  const Pages third = rig.allocate_written(4);
  rig.gpu.delay(0, 1ms);
  rig.prefetch(first);
  rig.prefetch(second);
  rig.settle();
  rig.prefetch(third);
  rig.runtime.synchronize();

  std::set<HostAddr> buffers;
  for (const auto& copy : rig.gpu.executed<cmd::Decrypt>()) {
    buffers.insert(copy.host);
  }
  CHECK(buffers.size() == 2);
  CHECK(rig.gpu_sees(first));
}

TEST_CASE("Counter IVs count the pages of each channel from one") {
  Rig rig;
  const Pages even = rig.allocate_written(8);
  const Pages odd = rig.allocate_written(8);
  rig.fault(even.part(5, 2));
  rig.fault(odd.part(3, 1));
  REQUIRE(rig.host_sees(even)); // the other direction has a counter of its own
  rig.fault(even.part(0, 1));

  const std::vector<Seal>& seals = rig.hal.seals();
  REQUIRE(seals.size() == 4);
  CHECK(is_counted(rig, seals[0], {Purpose::page, Direction::h2d, 0}, 1));
  CHECK(is_counted(rig, seals[1], {Purpose::page, Direction::h2d, 0}, 2));
  CHECK(is_counted(rig, seals[2], {Purpose::page, Direction::h2d, 1}, 1));
  CHECK(is_counted(rig, seals[3], {Purpose::page, Direction::h2d, 0}, 3));
}

TEST_CASE("A channel rotates its keys just before a counter would pass its limit") {
  Rig rig{{{"driver.transfer.pages_per_key", "512"}}, {.copy_engines = 1}};
  const Pages block = rig.allocate(pages_per_block);
  const Pages page = rig.allocate_written(1);

  SECTION("towards the GPU") {
    rig.host_write(block);
    rig.gpu.delay(0, 10ms); // the old key's pages are still in flight
    rig.prefetch(block);
    CHECK(rig.stat("driver.key_rotations") == 0);
    rig.prefetch(page);
  }
  SECTION("towards the host") {
    rig.gpu_write(block);
    rig.runtime.prefetch_async(block, Processor::cpu);
    CHECK(rig.stat("driver.key_rotations") == 0);
    const Pages another = rig.allocate(1);
    rig.gpu_write(another);
    CHECK(rig.host_sees(another));
  }
  CHECK(rig.stat("driver.key_rotations") == 1);
  CHECK(rig.gpu_sees(page));
  CHECK(is_counted(rig, rig.seals_of(page).at(0), {Purpose::page, Direction::h2d, 0, 1}, 1));
  CHECK(rig.host_sees(block.part(0, 8)));
}

TEST_CASE("Random use keeps the data and the nonces under every transfer") {
  const std::string model = GENERATE("plain", "counter-iv", "iv-bank");
  const unsigned seed = GENERATE(1U, 2U);
  CAPTURE(model, seed);
  Rig rig{{{"driver.transfer.model", model},
           {"driver.prefetcher.model", "tree"},
           {"driver.memory_limit", "4MiB"}},
          hardware_for(model)};
  exercise(rig, seed);
  CHECK(rig.stat("driver.evictions") > 0);
}

TEST_CASE("Random use keeps the data and the nonces while helpers seal and keys rotate") {
  const unsigned seed = GENERATE(1U, 2U, 3U, 4U);
  CAPTURE(seed);
  Rig rig{with_helpers({{"driver.preencrypt.helpers", "2"},
                        {"driver.transfer.staging_pool", "256KiB"},
                        {"driver.batch_size", "16"},
                        {"driver.memory_limit", "6MiB"}}),
          {.iv_headroom = 4}};
  exercise(rig, seed);
  CHECK(rig.stat("driver.key_rotations") > 0);
  CHECK(rig.stat("driver.preencrypted_used") > 0);
  CHECK(rig.stat("driver.preencrypted") ==
        rig.stat("driver.preencrypted_used") + rig.stat("driver.preencrypted_wasted"));
}

} // namespace laegis::test
