#include "platform/system/card/gpu.h"

#include "models/gpu/memory/l2.h"
#include "models/sim/attestation.h"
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

std::vector<Router::Window> windows_of(Gpu& gpu) {
  std::vector<Router::Window> windows{
      {reg::gsp_base, reg::window, &gpu.gsp.registers},
      {reg::gmmu_base, reg::window, &gpu.gmmu->registers},
      {reg::fault_base, reg::window, &gpu.fault_buffer->registers},
      {reg::iv_base, reg::window, &gpu.iv_store->registers},
      {reg::channel_base, reg::window * 2, &gpu.front_end.registers},
      {reg::extension_base, reg::window, &gpu.extension->registers}};
  if (gpu.spdm) {
    windows.push_back({reg::attestation_base, reg::window, &gpu.spdm->registers});
  }
  return windows;
}

} // namespace

Gpu::Gpu(const sc_core::sc_module_name& name, Context& context, Memory& hbm, TargetPort& host,
         spdm::Serial serial, const PeerLink* peers)
    : sc_module(name), l2(l2_seam.make(context.config, "l2", context, hbm)),
      encryption(hbm_encryption_seam.make(context.config, "memory_encryption", context, *l2)),
      aperture("host_aperture", context, encryption->accesses,
               peers != nullptr ? peers->depths().requests : 1),
      gsp("gsp", context, hbm.size() - encryption->reserved(),
          peers != nullptr ? peers->protection() : peer::Protection::no_link),
      front_end("front_end", context, peers != nullptr),
      sms(sm_seam.make(context.config, "sm", context)),
      gmmu(gmmu_seam.make(context.config, "gmmu", context)),
      fault_buffer(fault_buffer_seam.make(context.config, "fault_buffer", context)),
      iv_store(iv_store_seam.make(context.config, "iv_store", context)),
      extension(gpu_extension_seam.make(context.config, "extension", context)),
      spdm(attestation::is_on(context.config)
               ? std::make_unique<SpdmEndpoint>("spdm", context, gsp, serial)
               : nullptr),
      registers("registers", windows_of(*this)) {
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
  if (spdm) {
    spdm->host.bind(host);
  }
  if (peers != nullptr) { // its engine is as the others, with more pages in flight
    peer_engine_scope.emplace(
        context, Instance{"engine"},
        std::map<std::string, std::string>{
            {"gpu.copy_engine.window", std::to_string(peers->depths().pages)}});
  }

  for (Caller<CommandRequest>& orders : front_end.copy_engines) {
    Context& scope = peer_engine_scope && &orders == &front_end.copy_engines.back()
                         ? *peer_engine_scope
                         : context;
    CopyEngine& engine =
        *copy_engines.emplace_back(copy_engine_seam.make(scope.config, orders.basename(), scope));
    orders.connect(engine.orders);
    engine.keys.connect(gsp.key_requests);
    engine.ivs.connect(iv_store->requests);
    engine.host.bind(host);
    engine.host.default_dma_kind = DmaKind::operand;
    engine.memory.bind(encryption->port());
  }
  front_end.largest_unit = copy_engines.front()->largest_unit();
}

} // namespace laegis
