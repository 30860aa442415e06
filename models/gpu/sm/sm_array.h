#pragma once

#include "models/base/config/seam.h"
#include "models/gpu/messages.h"
#include "models/tlm/component.h"
#include "models/tlm/sockets.h"

namespace laegis {

/// Runs kernels, and raises `Context::progress` as it does. Its ports take one call at a time.
class SmArray : public Component {
public:
  SmArray(const sc_core::sc_module_name& name, Context& context)
      : Component(name, context),
        orders("orders", std::bind_front(&SmArray::execute_command, this)) {}

  Callee<CommandRequest> orders;
  Caller<Translation> mmu{"mmu"};
  Caller<MemoryAccess> memory{"memory"};

private:
  /// REPLAY; CANCEL; INVALIDATE_TLB, which returns when no access holds a translation; and LAUNCH,
  /// which returns when the kernel has ended. The caller is synchronised.
  virtual Time execute_command(const CommandRequest& request, Time at) { return obey(request, at); }
  /// Its name in 0.1.
  virtual Time obey(const CommandRequest& /*request*/, Time /*at*/) {
    device_error(name(), "this model does not override execute_command");
  }
};

inline const Seam<SmArray, const char*, Context&> sm_seam{every_model, "gpu.sm", "roofline",
                                                          "What runs the kernels."};

} // namespace laegis
