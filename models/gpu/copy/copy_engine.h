#pragma once

#include "models/base/config/seam.h"
#include "models/gpu/key_port.h"
#include "models/tlm/component.h"

namespace laegis {

/// Carries out one channel's copies, DECRYPT, ENCRYPT, SKIP_IVS, ZERO and WRITE_ENTRIES.
class CopyEngine : public Component {
public:
  CopyEngine(const sc_core::sc_module_name& name, Context& context)
      : Component(name, context), orders("orders", std::bind_front(&CopyEngine::obey, this)) {}

  Callee<CommandRequest> orders;
  KeyPort keys;
  Caller<IvRequest> ivs{"ivs"};
  Initiator host{"host"};
  Initiator memory{"memory"};

private:
  /// Pass on each page's `Content`, mark DMA with its `DmaKind`, and mark what leaves
  /// unsealed as `secret`, unless the memory says that it is `ciphertext`.
  /// Seal and open through an `AesUnit`, which the audit listens to.
  virtual Time obey(CommandRequest& request, Time at) = 0;
};

inline const Seam<CopyEngine, const char*, Context&> copy_engine_seam{
    every_model, "gpu.copy_engine", "aes-gcm", "What moves pages between host memory and HBM."};

} // namespace laegis
