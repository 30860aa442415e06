#include "platform/system/system.h"

#include "models/cpu/memory/cache.h"
#include "models/cpu/core/cores.h"
#include "models/tlm/host_memory.h"
#include "models/gpu/copy/copy_engine.h"
#include "models/gpu/mmu/fault_buffer.h"
#include "models/gpu/command/front_end.h"
#include "models/gpu/mmu/gmmu.h"
#include "models/gpu/gsp/gsp.h"
#include "models/gpu/encryption/hbm_encryption.h"
#include "models/gpu/copy/iv_store.h"
#include "models/gpu/memory/l2.h"
#include "models/gpu/sm/sm_array.h"
#include "models/hbm/hbm.h"
#include "models/pcie/link.h"
#include "models/tlm/router.h"
#include "platform/audit/promises.h"

namespace laegis {
namespace {

const Param<Time> quantum{every_model,
                          "quantum",
                          "5us",
                          {"0ns", "1ms"},
                          "How far a thread may run ahead of the others. It changes the speed of "
                          "the simulation, and hardly its result."};

void check_promises(const Config& config, HbmEncryption::Protection offered) {
  using enum HbmEncryption::Protection;
  for (const auto& [promise, needed] : {std::pair{&promises::hbm_confidentiality, enciphered},
                                        {&promises::hbm_integrity, authenticated}}) {
    if (config[*promise] && offered < needed) {
      config.refuse(promise->key(), "this gpu.memory_encryption.model does not keep that promise");
    }
  }
}

struct Cpu : sc_core::sc_module {
  Cpu(const sc_core::sc_module_name& name, Context& context, std::optional<Interposer> interposer)
      : sc_module(name), memory(host_memory_seam.make(context.config, "memory", context)),
        encryption(memory_encryption_seam.make(context.config, "memory_encryption", context,
                                               memory->size())),
        usable(memory->size() - encryption->reserved()),
        cache(cache_seam.make(context.config, "cache", context, *encryption)),
        controller("memory_controller", context, usable),
        memory_port(interposer ? interposer->in : controller.in),
        cipher(cipher_seam.make(context.config, "cipher", context)),
        cores("cores", context, usable),
        root_complex("root_complex",
                     {{0, usable, &memory_port},
                      {interrupt_address.value, page_size, &cores.interrupt_port}}) {
    encryption->memory.bind(memory->port());
    controller.memory.bind(cache->port());
    if (interposer) {
      interposer->out.bind(controller.in);
    }
    cipher->memory.bind(memory_port);
    cores.memory.bind(memory_port);
    cores.cipher.connect(cipher->jobs);
    cores.conversions.connect(controller.conversions);
    cores.inquiries.connect(controller.inquiries);
    cores.retweaks.connect(encryption->retweaks);
  }

  std::unique_ptr<Memory> memory;
  std::unique_ptr<MemoryEncryption> encryption;
  Bytes usable;
  std::unique_ptr<Cache> cache;
  MemoryController controller;
  TargetPort& memory_port;
  std::unique_ptr<Cipher> cipher;
  Cores cores;
  Router root_complex;
};

struct Gpu : sc_core::sc_module {
  Gpu(const sc_core::sc_module_name& name, Context& context, Memory& hbm, TargetPort& host)
      : sc_module(name), l2(l2_seam.make(context.config, "l2", context, hbm)),
        encryption(hbm_encryption_seam.make(context.config, "memory_encryption", context, *l2)),
        gsp("gsp", context, hbm.size() - encryption->reserved()), front_end("front_end", context),
        sms(sm_seam.make(context.config, "sm", context)),
        gmmu(gmmu_seam.make(context.config, "gmmu", context)),
        fault_buffer(fault_buffer_seam.make(context.config, "fault_buffer", context)),
        iv_store(iv_store_seam.make(context.config, "iv_store", context)),
        registers("registers", {{reg::gsp_base, reg::window, &gsp.registers},
                                {reg::gmmu_base, reg::window, &gmmu->registers},
                                {reg::fault_base, reg::window, &fault_buffer->registers},
                                {reg::iv_base, reg::window, &iv_store->registers},
                                {reg::channel_base, reg::window, &front_end.registers}}) {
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
    gmmu->faults.connect(fault_buffer->faults);
    gmmu->memory.bind(encryption->port());
    fault_buffer->keys.connect(gsp.key_requests);
    fault_buffer->host.bind(host);
    iv_store->keys.connect(gsp.key_requests);
    iv_store->memory.bind(encryption->port());
    for (Caller<CommandRequest>& orders : front_end.copy_engines) {
      CopyEngine& engine = *copy_engines.emplace_back(
          copy_engine_seam.make(context.config, orders.basename(), context));
      orders.connect(engine.orders);
      engine.keys.connect(gsp.key_requests);
      engine.ivs.connect(iv_store->requests);
      engine.host.bind(host);
      engine.memory.bind(encryption->port());
    }
  }

  std::unique_ptr<Memory> l2;
  std::unique_ptr<HbmEncryption> encryption;
  Gsp gsp;
  FrontEnd front_end;
  std::unique_ptr<SmArray> sms;
  std::unique_ptr<Gmmu> gmmu;
  std::unique_ptr<FaultBuffer> fault_buffer;
  std::unique_ptr<IvStore> iv_store;
  std::vector<std::unique_ptr<CopyEngine>> copy_engines;
  Router registers;
};

std::vector<sc_core::sc_object*> all_objects() {
  std::vector<sc_core::sc_object*> objects = sc_core::sc_get_top_level_objects();
  for (std::size_t i = 0; i < objects.size(); ++i) {
    for (sc_core::sc_object* child : objects[i]->get_child_objects()) {
      objects.push_back(child);
    }
  }
  return objects;
}

} // namespace

struct System::Parts {
  Parts(Context& context, std::optional<Interposer> interposer)
      : cpu("cpu", context, interposer), link(link_seam.make(context.config, "pcie", context)),
        hbm(hbm_seam.make(context.config, "hbm", context)),
        gpu("gpu", context, *hbm, link->from_device) {
    cpu.cores.mmio.bind(link->from_host);
    link->to_device.bind(gpu.registers.in);
    link->to_host.bind(cpu.root_complex.in);
  }

  Cpu cpu;
  std::unique_ptr<Link> link;
  std::unique_ptr<Memory> hbm;
  Gpu gpu;
};

System::System(Context& context, std::optional<Interposer> interposer) {
  tlm::tlm_global_quantum::instance().set(to_sc(context.config[quantum]));
  parts_ = std::make_unique<Parts>(context, interposer);
}

System::~System() = default;

Hal& System::hal() { return parts_->cpu.cores; }
Memory& System::host_memory() { return *parts_->cpu.memory; }
Memory& System::hbm() { return *parts_->hbm; }
TargetPort& System::gpu_memory() { return parts_->gpu.encryption->port(); }
TargetPort& System::link_from_device() { return parts_->link->from_device; }
Probe<Span>& System::link_sending() { return parts_->link->sending; }
TargetPort& System::memory_controller() { return parts_->cpu.controller.in; }
TargetPort& System::registers() { return parts_->gpu.registers.in; }
const IvStore& System::iv_store() const { return *parts_->gpu.iv_store; }

std::vector<std::pair<std::string, std::string>> System::topology() {
  sc_core::sc_start(sc_core::SC_ZERO_TIME);
  const std::vector<sc_core::sc_object*> objects = all_objects();
  std::map<const sc_core::sc_interface*, std::string> targets;
  for (sc_core::sc_object* object : objects) {
    if (auto* target = dynamic_cast<sc_core::sc_export<tlm::tlm_fw_transport_if<>>*>(object)) {
      targets.emplace(target->get_interface(), object->name());
    }
  }
  std::vector<std::pair<std::string, std::string>> bindings;
  for (sc_core::sc_object* object : objects) {
    if (auto* initiator = dynamic_cast<tlm::tlm_initiator_socket<>*>(object)) {
      bindings.emplace_back(object->name(), targets[initiator->get_interface(0)]);
    } else if (auto* port = dynamic_cast<sc_core::sc_port_base*>(object);
               port != nullptr && port->kind() == caller_kind) {
      bindings.emplace_back(port->name(),
                            dynamic_cast<sc_core::sc_object&>(*port->get_interface()).name());
    }
  }
  std::ranges::sort(bindings);
  return bindings;
}

} // namespace laegis
