#pragma once

#include "models/base/config/seam.h"
#include "models/gpu/key_port.h"
#include "models/tlm/component.h"

namespace laegis {

/// Carries out one channel's copies, DECRYPT, ENCRYPT, SKIP_IVS, ZERO and WRITE_ENTRIES.
class CopyEngine : public Component {
public:
  CopyEngine(const sc_core::sc_module_name& name, Context& context)
      : Component(name, context),
        orders("orders", std::bind_front(&CopyEngine::execute_command, this)) {}

  /// The largest `CommandRequest::unit` that it heeds.
  virtual Bytes largest_unit() const { return page_size; }

  Callee<CommandRequest> orders;
  KeyPort keys;
  Caller<IvRequest> ivs{"ivs"};
  Initiator host{"host"};
  Initiator memory{"memory"};

private:
  /// Pass on each page's `Content`, mark DMA with its `DmaKind`, and mark what leaves
  /// unsealed as `secret`, unless the memory says that it is `ciphertext`.
  /// Seal and open through an `AesUnit`, which the audit listens to.
  virtual Time execute_command(CommandRequest& request, Time at) { return obey(request, at); }
  /// Its name in 0.1.
  virtual Time obey(CommandRequest& /*request*/, Time /*at*/) {
    device_error(name(), "this model does not override execute_command");
  }
};

inline const Seam<CopyEngine, const char*, Context&> copy_engine_seam{
    every_model, "gpu.copy_engine", "aes-gcm", "What moves pages between host memory and HBM."};

} // namespace laegis
