#include "platform/system/system.h"

#include "models/cpu/core/guest.h"
#include "models/cpu/cpu_parameters.h"
#include "models/cpu/memory/cache.h"
#include "models/gpu/gpu_parameters.h"
#include "models/tlm/host_memory.h"
#include "models/tlm/router.h"
#include "models/tlm/target_binding.h"
#include "platform/system/card/gpu_card.h"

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
      : run(context), tenancies(tenancies_of(context.config)), cpu("cpu", context, interposer) {
    if (tenancies.size() > 1 && context.config[trust_domain] &&
        !cpu.encryption->has_key_for_each_id()) {
      context.warnings.add(
          "this cpu.memory_encryption.model has one key, which all tenants then share");
    }
    for (unsigned index = 0; index < tenancies.size(); ++index) {
      add_tenant(index);
    }
    for (unsigned gpu = 0; gpu < context.config[gpu_count]; ++gpu) {
      if (!cards.contains(gpu)) {
        context.warnings.add("no tenant has gpu" + std::to_string(gpu));
      }
    }
    if (is_one_gpu()) {
      cpu.cores.mmio.bind(cards.begin()->second.link->from_host);
      return;
    }
    for (auto& [index, card] : cards) {
      card.bind_functions();
    }
    cpu.cores.mmio.bind(bus.emplace("bus", windows).in);
  }

  bool is_one_gpu() const { return tenancies.size() == 1 && tenancies.front().gpus.size() == 1; }

  void add_tenant(unsigned index) {
    const Tenancy& tenancy = tenancies[index];
    Tenant& tenant =
        tenants.emplace_back(Tenant{tenancy, scopes.emplace_back(run, tenant_instance(index))});
    if (const auto count = static_cast<unsigned>(tenancy.gpus.size()); count > 1) {
      tenant.peers = peer_links
                         .emplace_back(peer_link_seam.make(tenant.context.config,
                                                           module_name(index, 0, "peer").c_str(),
                                                           tenant.context, count))
                         .get();
    }
    for (const unsigned card : tenancy.gpus) {
      add_partition(index, card);
    }
    if (tenant.peers == nullptr) {
      return;
    }
    for (unsigned number = 0; number < tenancy.gpus.size(); ++number) {
      tenant.peers->to_memory[number].bind(tenant.gpus[number].memory);
      for (const unsigned other : tenancy.gpus) {
        partitions.at({index, tenancy.gpus[number]})
            .gpu.front_end.add_peer(partitions.at({index, other}).gpu.front_end,
                                    tenant.peers->latency());
      }
    }
  }

  void add_partition(unsigned tenant_index, unsigned card_index) {
    Tenant& tenant = tenants[tenant_index];
    const auto [found, is_new] = cards.try_emplace(card_index, run, card_index);
    GpuCard& card = found->second;
    if (is_new) {
      card.link->to_host.bind(cpu.root_complex.in);
    }
    const auto function = static_cast<unsigned>(partitions.size());
    const bool has_link =
        tenant.peers != nullptr && tenant.peers->protection() != peer::Protection::no_link;
    const std::optional<unsigned> after = tenant.tenancy.after;
    const GpuPartition::Place place{tenant_index,
                                    card_index,
                                    sharers_of(card_index, tenancies),
                                    is_one_gpu() ? std::nullopt : std::optional{function},
                                    has_link ? tenant.peers : nullptr,
                                    static_cast<unsigned>(tenant.gpus.size()),
                                    after ? &partitions.at({*after, card_index}) : nullptr};
    GpuPartition& part =
        partitions.try_emplace({tenant_index, card_index}, tenant.context, *card.link, place)
            .first->second;
    if (part.function) {
      const std::uint64_t registers = (reg::function_size * function).value;
      card.functions.push_back({registers, reg::function_size, &part.function->from_link});
      windows.push_back({registers, reg::function_size, &card.link->from_host});
    }
    Guest& guest = guests.emplace_back(
        cpu.cores, part.context,
        Guest::Place{tenant_index, function,
                     tenant_instance(tenant_index).qualify(gpu_instance(card_index).qualify("")),
                     std::bind_front(&HbmEncryption::discard, part.gpu.encryption.get())});
    tenant.gpus.push_back({guest, part.context, *part.gpu.gmmu, part.gpu.encryption->port(),
                           *part.hbm, part.serial, std::bind_front(&Guest::install_secret, &guest),
                           std::bind_front(&GpuPartition::take_over, &part)});
  }

  GpuCard& first_card() { return cards.at(tenancies.front().gpus.front()); }
  GpuPartition& first() { return partitions.at({0, tenancies.front().gpus.front()}); }

  Context& run;
  std::vector<Tenancy> tenancies;
  Cpu cpu;
  std::deque<Context> scopes; // of the tenants
  std::map<unsigned, GpuCard> cards;
  std::vector<std::unique_ptr<PeerLink>> peer_links;
  std::map<std::pair<unsigned, unsigned>, GpuPartition> partitions; // by tenant and card
  std::deque<Guest> guests;
  std::vector<Router::Window> windows; // of the functions' registers
  std::optional<Router> bus;
  std::vector<Tenant> tenants;
};

System::System(Context& context, std::optional<Interposer> interposer) {
  tlm::tlm_global_quantum::instance().set(to_sc(context.config[quantum]));
  parts_ = std::make_unique<Parts>(context, interposer);
}

System::~System() = default;

const std::vector<System::Tenant>& System::tenants() const { return parts_->tenants; }
Hal& System::hal() { return parts_->guests.front(); }
Memory& System::host_memory() { return *parts_->cpu.memory; }
Memory& System::hbm() { return *parts_->first().hbm; }
TargetPort& System::gpu_memory() { return parts_->first().gpu.encryption->port(); }
TargetPort& System::link_from_device() { return parts_->first_card().link->from_device; }
Probe<Span>& System::link_sending() { return parts_->first_card().link->sending; }
TargetPort& System::memory_controller() { return parts_->cpu.controller.in; }
TargetPort& System::registers() { return parts_->first().gpu.registers.in; }
Gmmu& System::gmmu() { return *parts_->first().gpu.gmmu; }

const GpuExtension& System::gpu_extension() const { return *parts_->first().gpu.extension; }

const IvStore& System::iv_store() const { return *parts_->first().gpu.iv_store; }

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
