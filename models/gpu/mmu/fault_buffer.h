#pragma once

#include "models/base/config/seam.h"
#include "models/gpu/key_port.h"
#include "models/tlm/component.h"
#include "models/tlm/register_file.h"

namespace laegis {

/// Takes the GMMU's faults to the driver. A variant provides the FAULT registers.
class FaultBuffer : public Component {
public:
  FaultBuffer(const sc_core::sc_module_name& name, Context& context)
      : Component(name, context), faults("faults", std::bind_front(&FaultBuffer::record, this)) {}

  RegisterFile registers{"registers"};
  Callee<FaultEntry> faults;
  KeyPort keys;
  Initiator host{"host"};

private:
  /// Calls come one at a time. It must not wait for the driver: a full buffer drops the fault.
  virtual Time record(const FaultEntry& fault, Time at) = 0;
};

inline const Seam<FaultBuffer, const char*, Context&> fault_buffer_seam{
    every_model, "gpu.fault_buffer", "ring", "How faults reach the driver."};

} // namespace laegis
