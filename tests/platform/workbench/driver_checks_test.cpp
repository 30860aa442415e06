#include "tests/platform/runs.h"

#include <regex>

namespace laegis::test {
namespace {

const Sets back_and_forth{"workload.model=pingpong", "workload.footprint=64KiB"};

Json run_planted(const std::string& mistake, const Sets& more = back_and_forth) {
  load_test_plugin("planted");
  return run(Sets{"scheme=baseline", "driver.model=planted", "driver.mistake=" + mistake} + more);
}

void check_named(const Json& result, const std::string& pattern) {
  const std::string message = result.at("message");
  CAPTURE(message, pattern);
  CHECK(result.at("status") == "driver-error");
  CHECK(std::regex_search(message, std::regex{pattern}));
}

const std::string at_address = "^driver at 0x[0-9a-f]+: ";

std::string life_in(const std::string& file) {
  const std::string origin = file + R"(:\d+ \(thread \w+, \d+ns\))";
  return "the 2MiB at 0x[0-9a-f]+ were allocated at " + origin + " and freed at " + origin;
}

TEST_CASE("A mistaken free is named with where the memory was allocated and freed") {
  const std::string call = at_address + R"(Hal::release, called at address_space.h:\d+ .*: )";
  const std::string birth = R"(the 2MiB at .* were allocated at address_space.h:\d+)";
  check_named(run_planted("double-free"), call + "a double free: " + life_in("address_space.h"));
  check_named(run_planted("wrong-size"), call + "a free of the wrong size, 4KiB: " + birth);
  check_named(run_planted("free-of-part"), call + "a free of part of an allocation: " + birth);
  check_named(run_planted("never-allocated"), "at 0x4000000000: .*was never allocated");
  check_named(run_planted("double-free-in-hbm"),
              at_address + R"(RangeAllocator::release, called at gpu_memory.h:\d+: a double free)");
}

TEST_CASE("A use after free is named whether the driver or the application or DMA makes it") {
  check_named(run_planted("seal-after-free"),
              at_address + "Hal::seal, .*a use after free: " + life_in("address_space.h"));
  check_named(run_planted("keeps-mapping"),
              at_address + "Hal::(load|store): a use after free, by the application, .*" +
                  life_in("address_space.h"));
  check_named(run_planted("dma-after-free"), at_address +
                                                 "a use after free, by DMA: the GPU reads .*" +
                                                 life_in("block_copier.h"));
  check_named(run_planted("dma-never-allocated", back_and_forth + Sets{"scheme=plain"}),
              "at 0x100000000: a use of memory that was never allocated, by DMA: the GPU reads");
  check_named(run_planted("overrun"), at_address + "Hal::zero_pages, .*past the end of an alloc");
}

TEST_CASE("A free while a transfer is in flight is named though the memory is allocated again") {
  const std::string mistake = at_address + "Hal::release: a free while a transfer is in flight";
  check_named(run_planted("free-when-queued"),
              mistake + ": push .* DECRYPT .*" + life_in("block_copier.h"));
  check_named(run_planted("free-while-copying"),
              mistake + ", which .*" + life_in("block_copier.h"));
}

TEST_CASE("Memory that is held at unload is a warning") {
  const Json result = run_planted("leak", back_and_forth + Sets{"workload.rounds=3"});
  CHECK(result.at("verified") == true);
  REQUIRE(result.at("warnings").size() == 1);
  CHECK(contains(result["warnings"][0].get<std::string>(),
                 "6MiB still held, in 3 allocations made at address_space.h:"));
}

TEST_CASE("A missing invalidate is named as that in both data modes") {
  const std::string mistake = at_address + "a translation was used after its entry changed, "
                                           "because the driver left out INVALIDATE_TLB";
  for (const std::string data : {"data=real", "data=timing"}) {
    check_named(run_planted("no-invalidate", back_and_forth + Sets{data}),
                mistake + ".*ENCRYPT in push");
  }
  check_named(run_planted("invalidates-at-free"), mistake + ".*gave the page to the CPU");
  check_named(run_planted("no-invalidate",
                          {"workload.model=test-misuse", "workload.mistake=kernel-after-free"}),
              mistake + ".*the page is not mapped. None had come");
  CHECK(run_planted("no-invalidate", back_and_forth + Sets{"driver_checks=false"}).at("status") ==
        "wrong-output");
}

TEST_CASE("A poll that can never end is named whether or not it takes time") {
  const std::string poll = "a poll that can never end: ";
  const Sets soon = back_and_forth + Sets{"watchdog=5ms"};
  check_named(run_planted("polls-register", soon),
              "at 0x4010: " + poll + "Hal::read keeps finding CHANNEL_GET at 0x1,");
  check_named(run_planted("polls-memory", soon),
              at_address + poll + "Hal::read keeps reading this address");
  check_named(run_planted("polls-interrupts"),
              poll + "on thread application, Hal::interrupts keeps finding 0 on vector 1");
  check_named(run_planted("polls-clock"), poll + ".*keeps calling Hal::now");
  check_named(run_planted("polls-variable", back_and_forth + Sets{"host_watchdog=2s"}),
              poll + "thread application has not called the HAL in 2s");
}

TEST_CASE("What another thread of the host computes is not held against the driver") {
  const Json result = run_planted("waits-for-host", back_and_forth + Sets{"host_watchdog=400ms"});
  CHECK(result.at("status") == "ok");
}

TEST_CASE("A driver that polls or invalidates in a later push raises no alarm") {
  for (Count seed = 1; seed <= 24; ++seed) {
    const Json result =
        run_planted(seed % 4 == 0 ? "polls-well" : "late-invalidate",
                    {"workload.model=test-random-program", "seed=" + std::to_string(seed)});
    CAPTURE(seed, result.at("message"));
    CHECK(result.at("status") == "ok");
    CHECK_FALSE(result.contains("warnings"));
  }
}

TEST_CASE("The checks change no time and no counter and find nothing in our driver") {
  for (const std::string& scheme : shipped_names(ShippedCategory::schemes)) {
    for (const Sets& workload : {back_and_forth, Sets{"workload.model=odd-copies"}}) {
      const Sets sets = workload + Sets{"scheme=" + scheme, "data=timing", "preset=h100"};
      const Json checked = run(sets);
      CAPTURE(sets);
      CHECK_FALSE(checked.contains("warnings"));
      CHECK(differences(checked, run(sets + Sets{"driver_checks=false"})) ==
            Sets{"config/driver_checks was true and is false"});
    }
  }
}

} // namespace
} // namespace laegis::test
