#include "platform/system/unused_keys.h"

#include "models/base/stats/stats.h"
#include "platform/scenario/instances.h"
#include "platform/scenario/plugins.h"

#include <set>

namespace laegis {
namespace {

constexpr std::string_view verdict = " was set, but had no effect: ";

/// Keys that a model reads as it is built, and needs only for work that these counters would show.
/// None of the keys can itself be the reason that there was no such work.
struct Use {
  std::vector<std::string_view> prefixes;
  std::vector<std::string> counters;
  std::string_view otherwise;
};

const std::vector<Use>& uses() {
  static const std::vector<Use> all{
      {{"cpu.cipher.page_call", "cpu.cipher.bulk_rate", "cpu.cipher.user_rate",
        "cpu.cipher.speed_percent", "cpu.cipher.model"},
       {"cpu.cipher.busy_ns"},
       "the CPU's cipher was never charged for"},
      {{"cpu.cipher.user_rate", "runtime.copy.chunk", "runtime.copy.inline_",
        "runtime.copy.pageable_", "runtime.copy.secure_"},
       {"runtime.copies"},
       "nothing was copied explicitly"},
      {{"gpu.copy_engine.aes_rate", "gpu.copy_engine.aes_latency"},
       {"gpu.copy_engine.aes.busy_ns"},
       "the copy engines' cipher was never charged for"},
      {{"gpu.iv_cache."}, {"gpu.iv_cache.hits", "gpu.iv_cache.misses"}, "the IV Bank was not used"},
      {{"gpu.remote."}, {"gpu.remote.bytes"}, "no kernel reached host memory"},
      {{"gpu.sm.", "gpu.gmmu.tlb_entries", "gpu.gmmu.walk_"}, {"gpu.sm.blocks"}, "no kernel ran"},
      {{"driver.eviction."}, {"driver.evictions"}, "nothing was evicted"},
      {{"driver.batch", "driver.wakeup_delay", "driver.entry_preparation", "driver.ordering.",
        "driver.replay.", "gpu.gsp.relay_time"},
       {"gpu.fault_buffer.faults", "driver.batches"},
       "the GPU never faulted"},
      {{"driver.prefetcher."}, {"driver.batches", "driver.cpu_faults"}, "no fault was served"}};
  return all;
}

bool is_replaced_for_every_tenant(const std::string& key, const Config& config) {
  const auto tenants = static_cast<unsigned>(config.get<Count>("tenant.count"));
  for (unsigned index = 0; index < tenants; ++index) {
    const Config own = config.of(tenant_instance(index));
    const auto entry = own.entries().find(key);
    if (entry != own.entries().end() && entry->second.source.key == key) {
      return false;
    }
  }
  return tenants > 0 && config.entries().contains(key);
}

std::optional<std::string> why_unused(const std::string& key, const Config& config,
                                      const Stats& stats) {
  if (is_replaced_for_every_tenant(key, config)) {
    return "every tenant has its own, or another model";
  }
  const Config::Entries entries = config.all_entries();
  const auto entry = entries.find(key);
  if (entry == entries.end()) {
    return "no chosen model has it";
  }
  if (config.entries().contains(key) && !*entry->second.was_read) {
    return "nothing read it";
  }
  if (!loaded_plugins().empty()) {
    return std::nullopt; // its models may use a key in their own way, and keep other counters
  }
  for (const Use& use : uses()) {
    if (std::ranges::any_of(
            use.prefixes,
            [&](auto prefix) { return entry->second.declaration->key.starts_with(prefix); }) &&
        std::ranges::all_of(use.counters,
                            [&](const std::string& name) { return stats.stayed_zero(name); })) {
      return std::string{use.otherwise};
    }
  }
  return std::nullopt;
}

} // namespace

std::vector<std::string> unused_key_warnings(const Setup& setup, const Stats& stats) {
  std::set<std::string> keys{setup.provenance.own_keys.begin(), setup.provenance.own_keys.end()};
  keys.erase("expect");
  std::vector<std::string> warnings;
  for (const std::string& key : keys) {
    if (const std::optional<std::string> reason = why_unused(key, setup.config, stats)) {
      warnings.push_back(key + std::string{verdict} + *reason);
    }
  }
  return warnings;
}

std::optional<std::string> unused_key_in(const std::string& warning) {
  const std::size_t end = warning.find(verdict);
  return end != std::string::npos ? std::optional{warning.substr(0, end)} : std::nullopt;
}

} // namespace laegis
