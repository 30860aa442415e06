#include "platform/scenario/instances.h"

#include "models/base/util/errors.h"
#include "models/base/util/text.h"
#include "models/gpu/gpu_parameters.h"

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <fmt/format.h>

#include <algorithm>

namespace laegis {
namespace {

const Param<Count> tenant_count{
    every_model,
    "tenant.count",
    "0",
    {"0", "8"},
    "Tenants, each a TD with a workload. Each [[tenant]] adds one; with none there is one TD."};
const Param<FreeText> tenant_name{every_model, "tenant.name", "A tenant's name in the result."};
const Param<FreeText> tenant_gpus{
    every_model, "tenant.gpus",
    "Its GPUs, as \"0,1\". By default they are dealt out evenly, and shared if there are too few."};
const Param<FreeText> tenant_after{
    every_model, "tenant.after",
    "An earlier tenant, whose GPUs it takes once that has ended and they are scrubbed."};
const FormerValue former_tenant_count{every_model, "tenant.count", "0"};
const FormerValue former_tenant_name{every_model, "tenant.name", ""};
const FormerValue former_tenant_gpus{every_model, "tenant.gpus", ""};
const FormerValue former_tenant_after{every_model, "tenant.after", ""};

/// The kind and the number in a key's first word, if it is such as "gpu1".
std::optional<std::pair<std::string_view, Count>> instance_in(std::string_view key) {
  const std::string_view word = first_word(key);
  for (const std::string_view kind : {"gpu", "tenant"}) {
    if (word.starts_with(kind) && word.size() == kind.size() + 1 && word.size() < key.size() &&
        std::isdigit(static_cast<unsigned char>(word.back())) != 0) {
      return {{kind, static_cast<Count>(word.back() - '0')}};
    }
  }
  return std::nullopt;
}

void refuse_misplaced(const Setting& setting) {
  const std::string_view own = without_instance(setting.key);
  const char* cause =
      setting.key.starts_with("tenant.workload.")
          ? "start each tenant with [[tenant]], in two brackets"
      : own != setting.key && (own == "scheme" || own == "preset")
          ? "all GPUs and tenants have the scenario's, but a tenant may set driver keys"
          : nullptr;
  if (cause != nullptr) {
    throw InputError(fmt::format("{}: {}: {}", setting.place, setting.key, cause));
  }
}

Count last_count(const Param<Count>& parameter, const std::vector<Setting>& settings,
                 Count otherwise) {
  const auto last =
      std::ranges::find(settings.rbegin(), settings.rend(), parameter.key(), &Setting::key);
  return last != settings.rend() ? Config{{*last}}[parameter] : otherwise;
}

std::vector<unsigned> listed_gpus(const Config& tenant) {
  std::vector<std::string> words;
  boost::split(words, tenant[tenant_gpus].text, boost::is_any_of(",; "));
  std::erase(words, "");
  std::vector<unsigned> gpus;
  for (const std::string& word : words) {
    const auto gpu = static_cast<unsigned>(word[0] - '0');
    if (word.size() != 1 || gpu >= tenant[gpu_count] || std::ranges::count(gpus, gpu) > 0) {
      tenant.refuse(tenant_gpus.key(),
                    fmt::format("expected different numbers below gpu.count, which is {}",
                                tenant[gpu_count]));
    }
    gpus.push_back(gpu);
  }
  return gpus;
}

Tenancy tenancy_of(const Config& tenant, unsigned index, const std::vector<Tenancy>& earlier) {
  Tenancy tenancy{tenant[tenant_name].text, listed_gpus(tenant)};
  if (tenancy.name.empty()) {
    tenancy.name = tenant_instance(index).name();
  }
  if (std::ranges::count(earlier, tenancy.name, &Tenancy::name) > 0) {
    tenant.refuse(tenant_name.key(), "another tenant has this name");
  }
  if (const std::string after = tenant[tenant_after].text; !after.empty()) {
    const auto found = std::ranges::find(earlier, after, &Tenancy::name);
    const auto number = static_cast<unsigned>(found - earlier.begin());
    if (found == earlier.end() || !tenancy.gpus.empty() ||
        std::ranges::count(earlier, std::optional{number}, &Tenancy::after) > 0) {
      tenant.refuse(tenant_after.key(),
                    "must name an earlier tenant that no other follows, and goes without gpus");
    }
    tenancy.after = number;
  }
  return tenancy;
}

/// Those that name none get the GPUs that nobody has named, or all if there are none such.
void deal_out_gpus(std::vector<Tenancy>& tenancies, Count count) {
  std::vector<unsigned> all;
  std::vector<unsigned> spare;
  for (unsigned gpu = 0; gpu < count; ++gpu) {
    all.push_back(gpu);
    if (sharers_of(gpu, tenancies) == 0) {
      spare.push_back(gpu);
    }
  }
  const std::vector<unsigned>& pool = spare.empty() ? all : spare;
  const auto wants = [](const Tenancy& each) { return each.gpus.empty() && !each.after; };
  const auto wanting = static_cast<std::size_t>(std::ranges::count_if(tenancies, wants));
  std::size_t next = 0;
  for (Tenancy& tenancy : tenancies) {
    if (tenancy.after) {
      tenancy.gpus = tenancies[*tenancy.after].gpus;
    } else if (wants(tenancy)) {
      for (std::size_t left = std::max<std::size_t>(pool.size() / wanting, 1); left > 0; --left) {
        tenancy.gpus.push_back(pool[next++ % pool.size()]);
      }
    }
  }
}

} // namespace

Config machine_config(const std::vector<Setting>& settings) {
  const Count gpus = last_count(gpu_count, settings, 1);
  const Count tenants = last_count(tenant_count, settings, 0);
  std::vector<Instance> instances;
  for (const Setting& setting : settings) {
    refuse_misplaced(setting);
    const auto named = instance_in(setting.key);
    if (!named) {
      continue;
    }
    const auto [kind, index] = *named;
    if (const Count count = kind == "gpu" ? gpus : tenants; index >= count) {
      throw InputError(fmt::format("{}: {}: {}.count is {}, and they are numbered from 0",
                                   setting.place, setting.key, kind, count));
    }
    if (without_instance(setting.key) == "count") {
      throw InputError(
          fmt::format("{}: {}: only {}.count can be set", setting.place, setting.key, kind));
    }
    const Instance instance =
        (kind == "gpu" ? gpu_instance : tenant_instance)(static_cast<unsigned>(index));
    if (std::ranges::count(instances, instance.name(), &Instance::name) == 0) {
      instances.push_back(instance);
    }
  }
  return instances.empty() ? Config{settings} : Config::with_instances(settings, instances);
}

std::string_view without_instance(std::string_view key) {
  return instance_in(key) ? key.substr(first_word(key).size() + 1) : key;
}

std::vector<std::string> plain_names_of(std::string_view counter) {
  const std::string rest{without_instance(without_instance(counter))};
  return rest == counter ? std::vector{rest} : std::vector{rest, "gpu." + rest};
}

std::vector<Tenancy> tenancies_of(const Config& config) {
  std::vector<Tenancy> tenancies;
  tenancies.reserve(config[tenant_count]);
  for (unsigned index = 0; index < config[tenant_count]; ++index) {
    tenancies.push_back(tenancy_of(config.of(tenant_instance(index)), index, tenancies));
  }
  tenancies.resize(std::max<std::size_t>(tenancies.size(), 1));
  deal_out_gpus(tenancies, config[gpu_count]);
  for (unsigned index = 0; index < tenancies.size(); ++index) {
    const std::vector<unsigned>& gpus = tenancies[index].gpus;
    if (gpus.size() > 1 &&
        std::ranges::any_of(gpus, [&](unsigned gpu) { return sharers_of(gpu, tenancies) > 1; })) {
      config.refuse(
          tenant_count.key(),
          fmt::format("'{}' has several GPUs and shares one, but a part of a GPU has no peers",
                      tenancies[index].name));
    }
  }
  return tenancies;
}

Count sharers_of(unsigned gpu, const std::vector<Tenancy>& tenancies) {
  return static_cast<Count>(std::ranges::count_if(tenancies, [&](const Tenancy& each) {
    return !each.after && std::ranges::count(each.gpus, gpu) > 0;
  }));
}

} // namespace laegis
