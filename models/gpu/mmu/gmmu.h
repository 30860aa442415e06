#pragma once

#include "models/base/config/seam.h"
#include "models/gpu/messages.h"
#include "models/tlm/component.h"
#include "models/tlm/direct_port.h"
#include "models/tlm/register_file.h"

namespace laegis {

/// Translates the SMs' addresses and raises their faults. A variant provides PAGE_DIRECTORY.
class Gmmu : public Component {
public:
  Gmmu(const sc_core::sc_module_name& name, Context& context)
      : Component(name, context),
        translations("translations",
                     [this](Translation& each, Time at) { return translate(each, at); }),
        orders("orders", std::bind_front(&Gmmu::execute_command, this)) {}

  RegisterFile registers{"registers"};
  Callee<Translation> translations;
  Callee<CommandRequest> orders;
  Caller<FaultEntry> faults{"faults"};
  DirectPort memory{"memory"};

private:
  /// Sets `mapping`, or leaves it empty and sees that a fault will bring a replay.
  virtual Time translate(Translation& request, Time at) = 0;
  /// INVALIDATE_TLB, and REPLAY just before the SMs hear of it.
  virtual Time execute_command(const CommandRequest& request, Time at) { return obey(request, at); }
  /// Its name in 0.1.
  virtual Time obey(const CommandRequest& /*request*/, Time /*at*/) {
    device_error(name(), "this model does not override execute_command");
  }
};

inline const Seam<Gmmu, const char*, Context&> gmmu_seam{every_model, "gpu.gmmu", "hopper",
                                                         "The GPU's address translation."};

} // namespace laegis
