#include "platform/system/gpu_card.h"

#include "models/gpu/memory/l2.h"
#include "models/hbm/hbm.h"
#include "models/tlm/at/overlap.h"
#include "platform/audit/promises.h"

namespace laegis {
namespace {

void check_promises(const Config& config, HbmEncryption::Protection offered) {
  using enum HbmEncryption::Protection;
  for (const auto& [promise, needed] : {std::pair{&promises::hbm_confidentiality, enciphered},
                                        {&promises::hbm_integrity, authenticated}}) {
    if (config[*promise] && offered < needed) {
      config.refuse(promise->key(), "this gpu.memory_encryption.model does not keep that promise");
    }
  }
}

void warn_of_serial_kernels(Warnings& warnings, Callee<MemoryAccess>& accesses) {
  if (!Overlap::needed) {
    return;
  }
  accesses.intercept([&warnings](MemoryAccess& request, Time at, const auto& next) {
    const Time before = global_time();
    const Time done = next(request, at);
    if (global_time() != before && Overlap::of_caller().empty()) {
      warnings.add("kernels take too long: this gpu.sm.model opens no Overlap, so it waits for an "
                   "approximately timed memory at every access");
    }
    return done;
  });
}

/// SystemC keeps the dot for its hierarchy.
std::string module_name(unsigned index, std::string_view part) {
  std::string name = GpuCard::instance(index).qualify(part);
  std::ranges::replace(name, '.', '_');
  return name;
}

} // namespace

Gpu::Gpu(const sc_core::sc_module_name& name, Context& context, Memory& hbm, TargetPort& host)
    : sc_module(name), l2(l2_seam.make(context.config, "l2", context, hbm)),
      encryption(hbm_encryption_seam.make(context.config, "memory_encryption", context, *l2)),
      aperture("host_aperture", context, encryption->accesses),
      gsp("gsp", context, hbm.size() - encryption->reserved()), front_end("front_end", context),
      sms(sm_seam.make(context.config, "sm", context)),
      gmmu(gmmu_seam.make(context.config, "gmmu", context)),
      fault_buffer(fault_buffer_seam.make(context.config, "fault_buffer", context)),
      iv_store(iv_store_seam.make(context.config, "iv_store", context)),
      extension(gpu_extension_seam.make(context.config, "extension", context)),
      registers("registers", {{reg::gsp_base, reg::window, &gsp.registers},
                              {reg::gmmu_base, reg::window, &gmmu->registers},
                              {reg::fault_base, reg::window, &fault_buffer->registers},
                              {reg::iv_base, reg::window, &iv_store->registers},
                              {reg::channel_base, reg::window * 2, &front_end.registers},
                              {reg::extension_base, reg::window, &extension->registers}}) {
  check_promises(context.config, encryption->protection());
  front_end.host.bind(host);
  front_end.keys.connect(gsp.key_requests);
  front_end.gsp.connect(gsp.orders);
  front_end.gmmu.connect(gmmu->orders);
  front_end.sms.connect(sms->orders);
  front_end.iv_store.connect(iv_store->orders);
  front_end.memory_encryption.connect(encryption->orders);
  sms->mmu.connect(gmmu->translations);
  sms->memory.connect(encryption->accesses);
  warn_of_serial_kernels(context.warnings, encryption->accesses);
  aperture.host.bind(host);
  gmmu->faults.connect(fault_buffer->faults);
  gmmu->memory.bind(encryption->port());
  fault_buffer->keys.connect(gsp.key_requests);
  fault_buffer->host.bind(host);
  iv_store->keys.connect(gsp.key_requests);
  iv_store->memory.bind(encryption->port());
  front_end.extension.connect(extension->orders);
  extension->keys.connect(gsp.key_requests);
  extension->host.bind(host);
  extension->host.default_dma_kind = DmaKind::operand;
  extension->memory.bind(encryption->port());

  for (Caller<CommandRequest>& orders : front_end.copy_engines) {
    CopyEngine& engine = *copy_engines.emplace_back(
        copy_engine_seam.make(context.config, orders.basename(), context));
    orders.connect(engine.orders);
    engine.keys.connect(gsp.key_requests);
    engine.ivs.connect(iv_store->requests);
    engine.host.bind(host);
    engine.host.default_dma_kind = DmaKind::operand;
    engine.memory.bind(encryption->port());
  }
  front_end.largest_unit = copy_engines.front()->largest_unit();
}

GpuCard::GpuCard(Context& outer, unsigned index)
    : context(outer, instance(index)),
      link(link_seam.make(context.config, module_name(index, "pcie").c_str(), context)),
      hbm(hbm_seam.make(context.config, module_name(index, "hbm").c_str(), context)),
      gpu(module_name(index, "gpu").c_str(), context, *hbm, link->from_device) {
  link->to_device.bind(gpu.registers.in);
}

} // namespace laegis
