#include "tests/platform/system/random_machines.h"

#include "firmware/uvm/wrappers.h"

namespace laegis::test {
namespace {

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

} // namespace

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

void check_timing_mode_agrees(const Sets& sets, const Json& real) {
  const Json timing = run(sets + Sets{"data=timing"});
  for (const char* field : {"status", "message", "time_ns", "breakdown_ns", "counters", "audit"}) {
    CAPTURE(field);
    CHECK(Json::diff(real.at(field), timing.at(field)).dump() == "[]");
  }
}

} // namespace laegis::test
