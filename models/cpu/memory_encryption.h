#pragma once

#include "models/base/seam.h"
#include "models/tlm/component.h"
#include "models/tlm/sockets.h"

namespace laegis {

/// Sits in front of host memory. A transaction's KeyID says which key it wants; 0 is none.
class MemoryEncryption : public Component {
public:
  MemoryEncryption(const sc_core::sc_module_name& name, Context& context)
      : Component(name, context),
        in("in", [this](const Transaction& each, Time at) { return transport(each, at); }) {}

  Target in;
  Initiator memory{"memory"};

private:
  /// Leave elided data alone, and mark zeros as `Content::bytes` once they are enciphered.
  virtual Time transport(const Transaction& transaction, Time at) = 0;
};

inline const Seam<MemoryEncryption, const char*, Context&, Bytes> memory_encryption_seam{
    every_model, "cpu.memory_encryption", "tme-mk", "What enciphers the host's private pages."};

} // namespace laegis
