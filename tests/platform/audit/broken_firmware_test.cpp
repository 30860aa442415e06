#include "models/abi/iv_entry.h"
#include "tests/platform/numbered_pages.h"
#include "tests/platform/runs.h"

namespace laegis::test {
namespace {

constexpr VirtAddr first_allocation{0x7f00'0000'0000};
const Sets pages{"scheme=baseline", "workload.model=test-numbered-pages"};
const Sets pingpong{"scheme=baseline", "workload.model=pingpong", "workload.footprint=64KiB"};

Sets careless(const std::string& bug) {
  return {"driver.transfer.model=test-careless-iv-bank", "driver.transfer.bug=" + bug};
}
Sets leaky(const std::string& bug) {
  return {"driver.transfer.model=test-leaky", "driver.transfer.bug=" + bug};
}
Sets small_driver(const std::string& bug) {
  return {"driver.model=test-small", "driver.bug=" + bug};
}

/// Runs, and requires a status and each of some phrases in the message.
Json run_to(const std::string& status, const Sets& sets,
            std::initializer_list<std::string_view> phrases = {}) {
  const Json result = run(sets);
  const std::string message = result.at("message");
  CAPTURE(sets, message);
  REQUIRE(result.at("status") == status);
  for (const std::string_view phrase : phrases) {
    CAPTURE(std::string{phrase});
    CHECK(contains(message, phrase));
  }
  CHECK(ended_as_expected(result) == (status == "ok"));
  return result;
}

VirtAddr address_of(const Json& failure) {
  return {std::stoull(failure.at("address").get<std::string>(), nullptr, 16)};
}

/// The low 64 bits of a nonce: some of RV + page, and then the ID.
std::uint64_t low_bits(const Json& end) {
  return std::stoull(end.at("nonce").get<std::string>().substr(8), nullptr, 16);
}

Count events_with(const Json& failure, std::string_view phrase) {
  Count count = 0;
  for (const Json& event : failure.at("events")) {
    count += contains(event.at("event").get<std::string>(), phrase) ? 1U : 0U;
  }
  return count;
}

void check_names_reused_nonce(const Json& result) {
  const Json& failure = result.at("failure");
  INFO(failure.dump(2));
  CHECK(result.at("audit").at("nonce_reuses") == 1);
  CHECK(failure.at("component") == "cpu.cipher");
  CHECK(address_of(failure) == first_allocation);
  CHECK(failure.at("channel") == 0);
  CHECK(failure.at("batch") >= 2);
  const std::string nonce = failure.at("sender").at("nonce");
  CHECK(contains(result.at("message").get<std::string>(), nonce));
  // The history shows both seals under that nonce, and no advance between them.
  Count seals = 0;
  for (const Json& event : failure.at("events")) {
    const std::string text = event.at("event");
    seals += text.starts_with("sealed h2d") && contains(text, nonce) ? 1U : 0U;
  }
  CHECK(seals == 2);
  CHECK(events_with(failure, "advanced") == 0);
}

} // namespace

TEST_CASE("The broken firmware passes when it is told to make no mistake") {
  for (const Sets& firmware : {careless("none"), leaky("none"), small_driver("none")}) {
    CHECK(run_to("ok", pingpong + firmware).at("verified") == true);
    CHECK(run_to("ok", pages + firmware + Sets{"workload.rounds=3"}).at("verified") == true);
  }
}

TEST_CASE("A driver that skips an advance is caught reusing a nonce") {
  const std::string data = GENERATE("data=real", "data=timing");
  check_names_reused_nonce(
      run_to("audit-failure", pingpong + careless("skips-advance") + Sets{data}, {"used twice"}));
}

TEST_CASE("A driver that resets RV when an ID is reused is caught reusing a nonce") {
  const std::string data = GENERATE("data=real", "data=timing");
  const Sets sets = pages + careless("resets-rv") + Sets{data};
  run_to("ok", sets + Sets{"workload.rounds=1"});
  check_names_reused_nonce(
      run_to("audit-failure", sets + Sets{"workload.rounds=2"}, {"used twice"}));
}

TEST_CASE("A scheme is audited only for what it promises") {
  run_to("ok", pingpong + careless("skips-advance") + Sets{"promises.unique_nonces=false"});
  run_to("ok", pages + leaky("copies-page") + Sets{"promises.confidentiality=false"});
  run_to("audit-failure", pages + Sets{"scheme=plain", "promises.confidentiality=true"},
         {"plaintext"});
}

TEST_CASE("A wrong IV fails in timing mode just as it does with real data") {
  const Sets sets = pingpong + careless("keeps-advance-to-itself");
  const Json real = run_to("integrity-failure", sets, {"does not verify"});
  const Json timing = run_to("integrity-failure", sets + Sets{"data=timing"});
  const Json& failure = real.at("failure");
  CHECK(timing.at("failure") == failure);
  CHECK(real.at("audit").at("rejected") == 1);
  CHECK(failure.at("component") == "gpu.copy_engine0");
  CHECK(address_of(failure) == first_allocation);
  CHECK(low_bits(failure.at("sender")) - low_bits(failure.at("receiver")) == pages_per_block
                                                                                 << id_bits);
  CHECK(events_with(failure, "rejected h2d") == 1);
}

TEST_CASE("Plaintext in a bounce buffer is a leak whatever its bytes and its route") {
  const std::string bug = GENERATE("copies-page", "copies-through-buffer", "gpu-copies-in-clear");
  const std::string bytes = GENERATE("workload.zeros=false", "workload.zeros=true", "data=timing");
  const bool on_link = bug == "gpu-copies-in-clear";
  const Json result = run_to("audit-failure", pages + leaky(bug) + Sets{bytes},
                             {"4KiB of the application's plaintext",
                              on_link ? "crossed the link" : "memory that is not private"});
  CHECK(result.at("audit").at("plaintext_leaks") == 1);
  CHECK(result.at("failure").at("component") == (on_link ? "pcie" : "cpu.memory"));
  CHECK(result.at("failure").at("address").is_string());
  CHECK(result.at("failure").at("batch") >= 1);
}

TEST_CASE("Sealed zeros and zeros that the driver wrote are no leak") {
  for (const Sets& firmware : {Sets{}, Sets{"scheme=laegis-ifn"}, leaky("none")}) {
    const Json result = run_to("ok", pages + firmware + Sets{"workload.zeros=true"});
    CHECK(counter(result, "driver.pages_h2d") == numbered_pages);
    CHECK(result.at("audit").at("plaintext_leaks") == 0);
  }
}

TEST_CASE("A driver that forgets the replay stalls and the message says who waits") {
  run_to("stalled", pages + small_driver("forgets-replay"),
         {"64 thread blocks wait for a replay, the first for 0x7f0000000000",
          "the application thread waits for push 1 of channel 2",
          "the fault-service thread waits for a fault interrupt"});
}

TEST_CASE("A lost interrupt stalls with the faults unread") {
  run_to("stalled", pages + small_driver("loses-interrupt"),
         {"64 fault entries wait for the driver", "thread blocks wait for a replay",
          "the fault-service thread waits for a fault interrupt"});
}

TEST_CASE("A driver that is busy without getting anywhere stalls") {
  const std::string bug = GENERATE("replays-without-mapping", "evicts-without-end");
  run_to("stalled", pages + small_driver(bug),
         {"pushes since an access last completed", "the application thread waits for push 1",
          "thread blocks wait for a replay"});
}

TEST_CASE("A driver that polls for ever is named when the watchdog runs out") {
  const Json result =
      run_to("driver-error", pages + small_driver("polls-for-ever") + Sets{"watchdog=20ms"},
             {"keeps calling Hal::sleep", "nothing has completed for 20ms",
              "thread blocks wait for a replay"});
  CHECK(result.at("time_ns") >= whole_ns(20ms));
  CHECK(result.at("time_ns") < whole_ns(25ms));
}

TEST_CASE("A fault on the CPU that is never mended stalls") {
  const Json result = run_to("stalled", pages + small_driver("ignores-cpu-faults"),
                             {"the application waits for a page"});
  CHECK(address_of(result.at("failure")) == first_allocation);
}

TEST_CASE("A full GPU with nothing evictable stalls") {
  const Sets triad{"workload.model=triad", "workload.footprint=192KiB",
                   "driver.eviction.model=test-pinned"};
  run_to("ok", triad + Sets{"driver.memory_limit=6MiB"});
  const Json result = run_to("stalled", triad + Sets{"driver.memory_limit=4MiB"},
                             {"waits for GPU memory", "nothing can be evicted"});
  CHECK(address_of(result.at("failure")).offset_in(block_size) == 0_B);
}

TEST_CASE("A kernel access past its array is cancelled and reported") {
  const std::string scheme = GENERATE("scheme=plain", "scheme=baseline", "scheme=laegis-ifn");
  const std::string access = GENERATE("read", "write");
  const Json result = run_to("device-error", pages + Sets{scheme, "workload.overrun=" + access},
                             {"block 64 of kernel 'visit' was cancelled", "it " + access + "s"});
  CHECK(result.at("failure").at("component") == "gpu.sm");
  CHECK(address_of(result.at("failure")) == first_allocation.page(numbered_pages));
}

} // namespace laegis::test
