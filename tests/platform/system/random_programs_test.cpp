#include "tests/platform/system/random_machines.h"

#include <map>

namespace laegis::test {
namespace {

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
