#include "firmware/uvm/wrappers.h"
#include "tests/platform/runs.h"
#include "tests/support/dice.h"

#include <map>

namespace laegis::test {
namespace {

constexpr Count usual_programs = 300;

// LAEGIS_PROGRAMS=N runs more, and LAEGIS_FIRST_PROGRAM=SEED starts elsewhere.
Count first_seed() { return from_environment("LAEGIS_FIRST_PROGRAM", 1); }
Count programs() { return from_environment("LAEGIS_PROGRAMS", usual_programs); }

Sets random_machine(Count seed) {
  Dice dice{seed};
  Sets sets{"workload.model=test-random-program", "seed=" + std::to_string(seed)};
  const auto choose = [&](const std::string& key, std::initializer_list<const char*> values) {
    const std::string value = dice.pick(values);
    sets.push_back(key + "=" + value);
    return value;
  };
  const std::string scheme =
      choose("scheme", {"plain", "ideal", "baseline", "laegis-ifn", "laegis-ifn", "laegis-ifn"});
  choose("quantum", {"0ns", "1us", "5us", "100us", "1ms"});
  choose("cpu.cores", {"1", "2", "3", "32"});
  choose("gpu.sm.count", {"1", "4", "80"});
  choose("gpu.copy_engine.count", {"1", "2", "3", "4"});
  choose("gpu.copy_engine.window", {"1", "4", "32"});
  choose("gpu.fault_buffer.entries", {"2", "5", "16", "4096"});
  choose("gpu.gmmu.coalesce_faults", {"true", "false"});
  choose("driver.memory_limit", {"4MiB", "6MiB", "50%", "100%"});
  choose("driver.eviction.model", {"lru", "fifo", "random"});
  choose("cpu.cipher.model", {"software", "software", "threads", "hardware"});
  choose("driver.batch_size", {"1", "3", "16", "128"});
  choose("driver.batches_per_wakeup", {"1", "2", "20"});
  choose("driver.wakeup_delay", {"0ns", "5us", "85us"});
  choose("driver.batch_preparation", {"0ns", "5us", "85us"});
  choose("driver.bulk_demand_cipher", {"true", "false"});
  choose("driver.charge_control_cipher", {"true", "false"});
  if (choose("driver.prefetcher.model", {"tree", "tree", "64kib", "none"}) == "tree") {
    choose("driver.prefetcher.threshold", {"1", "25", "51", "100"});
  }
  if (scheme == "baseline") {
    choose("driver.transfer.pages_per_key", {"512", "513", "700", "2147483648"});
  }
  if (scheme == "laegis-ifn") {
    choose("gpu.iv_cache.entries", {"1", "2", "16"});
    choose("gpu.iv_store.headroom", {"0", "1", "2", "3"});
    choose("driver.transfer.staging_pool", {"4KiB", "12KiB", "256KiB", "64MiB"});
    choose("driver.preencrypt.model",
           {"fault-buffer", "fault-buffer-sequential", "random", "frontier"});
    choose("driver.transfer.shared_decryption", {"true", "false"});
    choose("driver.preencrypt.helpers", {"1", "2", "5"});
    choose("driver.preencrypt.run_pages", {"1", "7", "16", "512"});
    choose("driver.preencrypt.lookahead", {"0", "2", "128"});
    choose("driver.preencrypt.head_start", {"0ns", "0ns", "200us"});
    for (const std::string window : {"true_idle", "false_idle", "during_service"}) {
      choose("driver.preencrypt." + window, {"true", "true", "false"});
    }
  }
  return sets;
}

/// The same machine behind the GSP's relay, with any of its remedies and of the driver's.
Sets random_relay(Count seed) {
  Dice dice{~seed << 1};
  Sets sets = random_machine(seed) + Sets{"gpu.fault_buffer.model=gsp-relay"};
  const auto choose = [&](const std::string& key, std::initializer_list<const char*> values) {
    const std::string value = dice.pick(values);
    sets.push_back(key + "=" + value);
    return value;
  };
  if (seed % 8 != 0) { // without CC nothing is relayed
    std::ranges::replace(sets, "scheme=plain", "scheme=laegis-batched");
  }
  std::erase_if(sets,
                [](const std::string& set) { return set.starts_with("gpu.fault_buffer.entries"); });
  choose("gpu.fault_buffer.entries", {"6", "7", "19", "4096"});
  choose("gpu.gsp.response_time", {"0ns", "3us", "180us"});
  choose("gpu.gsp.relay_time", {"0ns", "1us", "56us"});
  choose("gpu.gsp.flush_time", {"0ns", "36us"});
  choose("gpu.gsp.publish_every", {"0", "0", "1", "3", "32"});
  for (const std::string remedy : {"drop_duplicates", "coalesce_blocks", "seal_snapshot"}) {
    choose("gpu.gsp." + remedy, {"true", "false"});
  }
  choose("gpu.gmmu.fault_interval", {"0ns", "500ns", "20us"});
  choose("gpu.gmmu.replay_time", {"0ns", "5us"});
  choose("gpu.gmmu.faults_per_tlb", {"1", "14", "32"});
  choose("driver.launch_wait", {"0ns", "25us"});
  if (std::ranges::count(sets, "driver.preencrypt.head_start=0ns") > 0) {
    choose("driver.idle_time.model", {"simulated", "profiled"});
  }
  if (choose("driver.batching.model", {"flush", "flush", "flush", "coalesced-queue"}) == "flush") {
    choose("driver.batching.flush_percent", {"0", "50", "100"});
  }
  return sets;
}

/// Adds to the tree's choice a stretch of memory anywhere near.
class WildPrefetcher : public Wrapper<uvm::Prefetcher> {
public:
  using Wrapper::Wrapper;

  std::vector<uvm::AddressRange> on_fault(const Fault& fault) override {
    const VirtAddr first{fault.address().value - (8_MiB).value + dice_.below((16_MiB).value)};
    return {{first, Bytes{dice_.below(dice_.pick({64_KiB, 3_MiB}).value)}}};
  }

private:
  Dice dice_{1};
};

const Registered wild_registered = uvm::prefetcher_seam.wrap<WildPrefetcher>(
    uvm::prefetcher_seam.model("test-wild", "tree"), "Prefetches at random.");

/// Either of those machines with any unit, any policies of the fault loop, and at times memories
/// that are approximately timed.
Sets random_policies(Count seed) {
  Dice dice{~seed << 2};
  Sets sets = dice.one_in(3) ? random_relay(seed) : random_machine(seed);
  const auto choose = [&](const std::string& key, std::initializer_list<const char*> values) {
    const std::string value = dice.pick(values);
    sets.push_back(key + "=" + value);
    return value;
  };
  const Config config = Scenario{"", sets}.resolve().config;
  const Bytes unit = page_size * (Count{1} << seed % 10);
  if (config.entries().contains("driver.transfer.unit")) {
    sets.push_back("driver.transfer.unit=" + to_text(unit));
  } else {
    choose("driver.placement.model", {"migrate", "preferred", "preferred", "remote"});
  }
  if (const char* pool = "driver.transfer.staging_pool"; config.entries().contains(pool)) {
    sets.push_back(pool +
                   ("=" + to_text(std::max(config.get<Bytes>(pool), unit * dice.between(1, 3)))));
  }
  if (config.get<std::string>("driver.prefetcher.model") == "tree") {
    choose("driver.prefetcher.model", {"tree", "test-wild"});
  }
  choose("driver.ordering.model", {"address", "arrival"});
  choose("driver.replay.model", {"batch-flush", "batch-flush", "block", "batch", "once"});
  if (choose("driver.pushes.model", {"block", "pipelined"}) == "pipelined") {
    choose("driver.pushes.pages", {"3", "64"});
  }
  if (choose("driver.thrashing.model", {"none", "throttle"}) == "throttle") {
    choose("driver.thrashing.events", {"1", "3"});
    choose("driver.thrashing.lapse", {"500us", "20ms"});
    choose("driver.thrashing.nap", {"20us", "500us"});
    choose("driver.thrashing.pin_after", {"0", "1"});
  }
  load_test_plugin("at_hbm");
  load_test_plugin("at_host_memory");
  choose("hbm.model", {"hbm2", "hbm2", "hbm2", "hbm2", "hbm2", "four-phase"});
  choose("cpu.memory.model", {"dram", "dram", "dram", "four-phase"});
  return sets;
}

void check_invariants(const Json& result) {
  CHECK(result.at("verified") == true);
  for (const Json& warning : result.value("warnings", Json::array())) {
    // Keys are drawn whether or not the program will need them.
    INFO(warning.dump());
    CHECK(contains(warning.get<std::string>(), "had no effect"));
  }
  const Json& audit = result.at("audit");
  CHECK(audit.at("nonce_reuses") == 0);
  CHECK(audit.at("plaintext_leaks") == 0);
  CHECK(audit.at("rejected") == 0);
  CHECK((audit.at("messages") == 0) == (result.at("config").at("scheme") == "plain"));
  CHECK(counter(result, "driver.preencrypted") ==
        counter(result, "driver.preencrypted_used") +
            counter(result, "driver.preencrypted_wasted"));
  Count total = 0;
  for (const Json& part : result.at("breakdown_ns")) {
    total += part.get<Count>();
  }
  CHECK(total == result.at("time_ns").get<Count>());
}

void check_timing_mode_agrees(const Sets& sets, const Json& real) {
  const Json timing = run(sets + Sets{"data=timing"});
  for (const char* field : {"status", "message", "time_ns", "breakdown_ns", "counters", "audit"}) {
    CAPTURE(field);
    CHECK(Json::diff(real.at(field), timing.at(field)).dump() == "[]");
  }
}

/// The counters' sums, by scheme.
using Totals = std::map<std::string, std::map<std::string, Count>>;

Totals check_random_programs(Sets (*machine)(Count seed)) {
  Totals totals;
  for (Count seed = first_seed(); seed < first_seed() + programs(); ++seed) {
    const Sets sets = machine(seed);
    CAPTURE(seed, sets);
    const Json result = run(sets);
    INFO(result.at("message"));
    CHECK(result.at("status") == "ok");
    if (result.at("status") != "ok") {
      continue;
    }
    check_invariants(result);
    if (seed % 4 == 0) {
      check_timing_mode_agrees(sets, result);
    }
    auto& of_scheme = totals[result.at("config").at("scheme")];
    for (const auto& [name, value] : result.at("counters").items()) {
      of_scheme[name] += value.get<Count>();
    }
  }
  return totals;
}

/// Returns how many fired.
Count check_random_attacks(Sets (*machine)(Count seed),
                           std::initializer_list<Injection::Target> targets) {
  using enum Injection::Kind;
  Count fired = 0;
  for (Count seed = first_seed(); seed < first_seed() + programs(); ++seed) {
    const Sets sets = machine(seed);
    Setup setup = Scenario{"", sets}.resolve();
    if (setup.scheme.name == "plain") {
      continue;
    }
    Dice dice{~seed};
    const Injection injection{dice.pick({flip, replay, swap, drop}), dice.pick(targets),
                              dice.between(2, dice.pick<Count>({10, 60, 300})), "a test"};
    setup.injections.push_back(injection);
    const Json result = run_in_child_process(setup);
    CAPTURE(seed, sets, result.at("injections"), result.at("message"));
    if (result.at("injections").at(0).at("fired") == false) {
      CHECK(result.at("status") == "ok");
      continue;
    }
    ++fired;
    const bool withheld = injection.kind == drop && injection.target == Injection::Target::command;
    CHECK(result.at("status") == (withheld ? "stalled" : "integrity-failure"));
  }
  return fired;
}

} // namespace

TEST_CASE("Random programs on random machines agree with a flat memory") {
  Totals totals = check_random_programs(random_machine);
  if (programs() < usual_programs) {
    return;
  }
  // Programs that never reached the hard cases would prove nothing about them.
  for (const char* scheme : {"plain", "ideal", "baseline", "laegis-ifn"}) {
    for (const char* name : {"driver.evictions", "driver.pages_h2d", "driver.pages_d2h",
                             "driver.pages_zeroed", "gpu.fault_buffer.dropped"}) {
      CAPTURE(scheme, name);
      CHECK(totals[scheme][name] > 0);
    }
  }
  CHECK(totals["baseline"]["driver.key_rotations"] > 0);
  for (const char* name : {"driver.key_rotations", "driver.iv_advances", "gpu.iv_cache.write_backs",
                           "driver.preencrypted_used", "driver.preencrypted_wasted"}) {
    CAPTURE(name);
    CHECK(totals["laegis-ifn"][name] > 0);
  }
}

TEST_CASE("Random programs lose no fault behind a relay with any remedies") {
  Totals totals = check_random_programs(random_relay);
  if (programs() < usual_programs) {
    return;
  }
  for (const char* scheme : {"baseline", "laegis-ifn", "laegis-batched"}) {
    for (const char* name : {"driver.evictions", "gpu.fault_buffer.dropped", "gpu.gsp.flushes",
                             "gpu.gsp.entries_flushed", "gpu.gsp.messages_lost"}) {
      CAPTURE(scheme, name);
      CHECK(totals[scheme][name] > 0);
    }
  }
}

TEST_CASE("Random programs verify under every unit and any policies and memories") {
  Totals totals = check_random_programs(random_policies);
  if (programs() < usual_programs) {
    return;
  }
  for (const char* name : {"driver.pages_remote", "gpu.remote.bytes", "driver.evictions"}) {
    CAPTURE(name);
    CHECK(totals["plain"][name] > 0);
  }
  for (const char* name :
       {"driver.throttles", "driver.pages_across_blocks", "hbm.requests", "cpu.memory.requests",
        "driver.key_rotations", "driver.preencrypted_used", "driver.preencrypted_wasted"}) {
    CAPTURE(name);
    CHECK(totals["laegis-ifn"][name] > 0);
  }
}

TEST_CASE("A random attack on a page is detected under every unit") {
  using enum Injection::Target;
  CHECK(check_random_attacks(random_policies, {h2d, d2h}) >= programs() / 3);
}

TEST_CASE("A random attack on a random program is detected if it fires") {
  using enum Injection::Target;
  CHECK(check_random_attacks(random_machine, {h2d, d2h, command, fault}) >= programs() / 3);
}

TEST_CASE("A random attack on relayed faults is detected if it fires") {
  CHECK(check_random_attacks(random_relay, {Injection::Target::fault}) >= programs() / 3);
}

} // namespace laegis::test
