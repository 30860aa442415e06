#include "tests/platform/peers/outcomes.h"
#include "tests/platform/system/random_machines.h"

#include <fmt/format.h>

namespace laegis::test {
namespace {

/// Each has a program of its own, or one that is the same as the others', as are its addresses.
void add_tenants(Dice& dice, Sets& sets) {
  const Count tenants = dice.pick<Count>({0, 0, 2, 3});
  sets.push_back(fmt::format("gpu.count={}",
                             tenants == 0 ? dice.pick({2, 2, 3, 4, 8}) : dice.pick({1, 2, 4, 6})));
  sets.push_back(fmt::format("tenant.count={}", tenants));
  for (Count tenant = 1; tenant < tenants; ++tenant) {
    sets.push_back(fmt::format("tenant{}.workload.variant={}", tenant, dice.below(3)));
  }
  if (tenants > 0 && dice.one_in(3)) {
    sets.push_back(fmt::format("tenant{}.after=tenant0", tenants - 1));
  }
}

Sets random_group(Count seed) {
  Dice dice{~seed << 3};
  Sets sets = dice.pick({random_machine, random_relay, random_policies})(seed);
  std::ranges::replace(sets, "gpu.sm.count=1", "gpu.sm.count=3"); // one for each tenant
  sets.push_back("peer.model=" + peer_models.at(dice.below(3)));
  sets.emplace_back("hbm.capacity=96MiB"); // all of which is scrubbed
  sets.emplace_back(dice.pick({"key_limit=131584", "key_limit=23296003999"}));
  sets.emplace_back(
      dice.pick({"driver.preencrypt.guess=last-user", "driver.preencrypt.guess=every-gpu"}));
  if (std::ranges::count(sets, "scheme=plain") == 0 && dice.one_in(20)) {
    sets.emplace_back("attestation.model=spdm");
  }
  if (dice.one_in(3)) {
    sets.insert(sets.end(), {"workload.model=test-random-peers", "driver.memory_limit=100%"});
  }
  add_tenants(dice, sets);
  return sets;
}

} // namespace

TEST_CASE("A tenant that has ended writes no more page tables into its successor's HBM") {
  // Its driver has thousands of stale faults left to serve.
  CHECK(run(random_group(1525)).at("status") == "ok");
}

TEST_CASE("Random programs over several GPUs and tenants verify and pass the audit") {
  std::map<std::string, Count> totals{{"driver.pages_from_peers", 0},
                                      {"driver.pages_peer_mapped", 0},
                                      {"driver.evictions", 0},
                                      {"driver.key_rotations", 0},
                                      {"driver.preencrypted_used", 0},
                                      {"driver.preencrypted_wasted", 0},
                                      {"peer.bytes", 0},
                                      {"cpu.pages_scrubbed", 0}};
  for (Count seed = first_seed(); seed < first_seed() + programs(); ++seed) {
    const Sets sets = random_group(seed);
    CAPTURE(seed, sets);
    const Json result = run(sets);
    INFO(result.at("message"));
    CHECK(result.at("status") == "ok");
    if (result.at("status") != "ok") {
      continue;
    }
    CHECK(result.at("verified") == true);
    CHECK(total_of(result, "driver.preencrypted") ==
          total_of(result, "driver.preencrypted_used") +
              total_of(result, "driver.preencrypted_wasted"));
    if (seed % 4 == 0) {
      check_timing_mode_agrees(sets, result);
    }
    for (auto& [name, total] : totals) {
      total += total_of(result, name);
    }
  }
  // Programs that never reached the hard cases would prove nothing about them.
  for (const auto& [name, total] : totals) {
    INFO(name);
    CHECK((total > 0 || programs() < usual_programs));
  }
}

} // namespace laegis::test
