#include "platform/system/system.h"

#include "models/cpu/core/cores.h"
#include "models/cpu/memory/cache.h"
#include "models/tlm/host_memory.h"
#include "models/tlm/router.h"
#include "models/tlm/target_binding.h"
#include "platform/system/gpu_card.h"

namespace laegis {
namespace {

const Param<Time> quantum{every_model,
                          "quantum",
                          "5us",
                          {"0ns", "1ms"},
                          "How far a thread may run ahead of the others. It changes the speed of "
                          "the simulation, and hardly its result."};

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
      : cpu("cpu", context, interposer), card(context, 0) {
    cpu.cores.mmio.bind(card.link->from_host);
    card.link->to_host.bind(cpu.root_complex.in);
  }

  Cpu cpu;
  GpuCard card;
};

System::System(Context& context, std::optional<Interposer> interposer) {
  tlm::tlm_global_quantum::instance().set(to_sc(context.config[quantum]));
  parts_ = std::make_unique<Parts>(context, interposer);
}

System::~System() = default;

Hal& System::hal() { return parts_->cpu.cores; }
Memory& System::host_memory() { return *parts_->cpu.memory; }
Memory& System::hbm() { return *parts_->card.hbm; }
TargetPort& System::gpu_memory() { return parts_->card.gpu.encryption->port(); }
TargetPort& System::link_from_device() { return parts_->card.link->from_device; }
Probe<Span>& System::link_sending() { return parts_->card.link->sending; }
TargetPort& System::memory_controller() { return parts_->cpu.controller.in; }
TargetPort& System::registers() { return parts_->card.gpu.registers.in; }
Gmmu& System::gmmu() { return *parts_->card.gpu.gmmu; }

const GpuExtension& System::gpu_extension() const { return *parts_->card.gpu.extension; }

const IvStore& System::iv_store() const { return *parts_->card.gpu.iv_store; }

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
      const auto* ours = dynamic_cast<const TargetBinding*>(initiator->get_interface(0));
      bindings.emplace_back(object->name(), ours != nullptr ? ours->target().name()
                                                            : targets[initiator->get_interface(0)]);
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
