#include "platform/system/card/gpu_card.h"

#include "models/gpu/gpu_parameters.h"
#include "models/hbm/hbm.h"
#include "platform/scenario/instances.h"

#include <fmt/format.h>

namespace laegis {
namespace {

/// The values that give each of `sharers` an equal part.
std::map<std::string, std::string> part_of(const Config& whole, Count sharers, Warnings& warnings) {
  if (sharers == 1) {
    return {};
  }
  const Bytes capacity = block_size * (whole[hbm_capacity] / block_size / sharers);
  if (whole[sm_count] < sharers || capacity == 0_B) {
    whole.refuse(capacity == 0_B ? hbm_capacity.key() : sm_count.key(),
                 fmt::format("is too small to share among {} tenants", sharers));
  }
  std::map<std::string, std::string> values{
      {std::string{sm_count.key()}, std::to_string(whole[sm_count] / sharers)},
      {std::string{hbm_capacity.key()}, to_text(capacity)}};
  if (const char* key = "hbm.channel_bandwidth"; whole.entries().contains(key)) {
    values[key] = fmt::format("{}B/s", whole.get<Rate>(key).bytes_per_second / sharers);
  } else {
    warnings.add("this hbm.model has no channel_bandwidth to divide, so each tenant of a shared "
                 "GPU has all of its bandwidth");
  }
  return values;
}

} // namespace

std::string module_name(unsigned tenant, unsigned card, std::string_view part) {
  std::string name = tenant_instance(tenant).qualify(gpu_instance(card).qualify(part));
  std::ranges::replace(name, '.', '_');
  return name;
}

GpuPartition::GpuPartition(Context& tenant, Link& link, const Place& place)
    : predecessor(place.predecessor), serial(place.card + 1),
      context(tenant, gpu_instance(place.card),
              part_of(tenant.config.of(gpu_instance(place.card)), place.sharers, tenant.warnings)),
      hbm(place.predecessor != nullptr
              ? place.predecessor->hbm
              : hbm_seam.make(context.config, module_name(place.tenant, place.card, "hbm").c_str(),
                              context)),
      scrubber(place.predecessor != nullptr
                   ? std::make_unique<Scrubber>(
                         module_name(place.tenant, place.card, "scrubber").c_str(), context, *hbm)
                   : nullptr),
      function(
          place.function
              ? std::make_unique<PciFunction>(
                    module_name(place.tenant, place.card, "function").c_str(), *place.function,
                    place.tenant,
                    place.peers != nullptr ? &place.peers->from_gpu.at(place.peer_number) : nullptr)
              : nullptr),
      gpu(module_name(place.tenant, place.card, "gpu").c_str(), context, *hbm,
          function ? function->from_gpu : link.from_device, serial, place.peers) {
  if (function) {
    function->to_gpu.bind(gpu.registers.in);
    function->to_link.bind(link.from_device);
  } else {
    link.to_device.bind(gpu.registers.in);
  }
}

// Its driver may still be serving stale faults, and would go on writing page tables.
void GpuPartition::take_over() {
  predecessor->gpu.front_end.halt();
  scrubber->scrub();
}

GpuCard::GpuCard(Context& run, unsigned index)
    : context(run, gpu_instance(index)), name(module_name(0, index, "pcie")),
      link(link_seam.make(context.config, name.c_str(), context)) {}

void GpuCard::bind_functions() {
  link->to_device.bind(router.emplace((name + "_functions").c_str(), functions).in);
}

} // namespace laegis
