#pragma once

#include "models/abi/hal.h"
#include "models/tlm/interposer.h"
#include "models/tlm/memory.h"

namespace laegis {

class Gmmu;
class GpuExtension;
class IvStore;

/// The whole machine, with the models that the configuration chooses, bound together.
/// SystemC elaborates once, so a process builds at most one.
class System {
public:
  explicit System(Context& context, std::optional<Interposer> interposer = {});
  ~System();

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
