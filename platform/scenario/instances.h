#pragma once

#include "models/base/config/config.h"

namespace laegis {

inline Instance gpu_instance(unsigned index) { return {"gpu", index, {"hbm", "pcie"}}; }
inline Instance tenant_instance(unsigned index) {
  return {"tenant", index, {"workload", "driver", "runtime", "cuda"}, true};
}

/// With as many GPUs and tenants as the settings ask for, so that keys may name them.
Config machine_config(const std::vector<Setting>& settings);

/// Without a first word such as "gpu1" or "tenant0".
std::string_view without_instance(std::string_view key);

/// What a counter or a key may be called in the first GPU of the first tenant: "gpu1.pushes" is
/// "gpu.pushes" there, and "gpu1.hbm.bytes" is "hbm.bytes".
std::vector<std::string> plain_names_of(std::string_view counter);

/// One TD, and where it runs.
struct Tenancy {
  std::string name;                // empty if the scenario has no tenants
  std::vector<unsigned> gpus;      // in the order in which it numbers them
  std::optional<unsigned> after{}; // the tenant whose place it takes, once that has ended
};

/// At least one. Throws an InputError if they cannot be placed so.
std::vector<Tenancy> tenancies_of(const Config& config);

/// How many tenants have parts of the GPU at once.
Count sharers_of(unsigned gpu, const std::vector<Tenancy>& tenancies);

} // namespace laegis
