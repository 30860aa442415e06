#pragma once

#include "models/abi/hal.h"
#include "models/tlm/interposer.h"
#include "models/tlm/memory.h"
#include "platform/scenario/instances.h"

namespace laegis {

class Gmmu;
class GpuExtension;
class IvStore;
class PeerLink;

/// The whole machine, with the models that the configuration chooses, bound together.
/// SystemC elaborates once, so a process builds at most one.
class System {
public:
  explicit System(Context& context, std::optional<Interposer> interposer = {});
  ~System();

  /// One of a tenant's GPUs, or its part of one.
  struct TenantGpu {
    Hal& hal;
    Context& context;
    Gmmu& gmmu;
    TargetPort& memory;
    Memory& hbm;
    std::uint64_t serial;
    std::function<void(const Key&)> install_secret; // on the CPU's side
    std::function<void()> take_over;                // from the tenant that had it before
  };
  struct Tenant {
    Tenancy tenancy;
    Context& context;
    std::vector<TenantGpu> gpus{};
    PeerLink* peers = nullptr;
  };

  /// At least one. The calls below are of its first GPU.
  const std::vector<Tenant>& tenants() const;

  Hal& hal();
  Memory& host_memory();
  Memory& hbm();
  /// HBM as the GPU's own units see it, through any encryption.
  TargetPort& gpu_memory();
  TargetPort& link_from_device();
  Probe<Span>& link_sending();
  /// These two are reached without crossing the link.
  TargetPort& memory_controller();
  TargetPort& registers();
  const IvStore& iv_store() const;
  Gmmu& gmmu();
  const GpuExtension& gpu_extension() const;

  /// Every binding of an initiator to a target, by their sockets' names. Ends elaboration.
  static std::vector<std::pair<std::string, std::string>> topology();

private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

} // namespace laegis
