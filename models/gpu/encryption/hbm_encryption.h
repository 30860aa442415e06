#pragma once

#include "models/base/config/seam.h"
#include "models/gpu/messages.h"
#include "models/tlm/direct_port.h"
#include "models/tlm/memory.h"

namespace laegis {

/// Stands between all the GPU's units and HBM.
class HbmEncryption : public Component {
public:
  enum class Protection : std::uint8_t { none, enciphered, authenticated };

  HbmEncryption(const sc_core::sc_module_name& name, Context& context, Memory& hbm)
      : Component(name, context),
        accesses("accesses", [this](MemoryAccess& each, Time at) { return serve(each, at); }),
        orders("orders", std::bind_front(&HbmEncryption::execute_command, this)) {
    memory.bind(hbm.port());
  }

  /// Where the copy engines, the GMMU and the IV store bind. Memory starts out as zeros there.
  virtual TargetPort& port() = 0;
  /// What it keeps for its metadata, in whole 2 MiB frames at the top of HBM.
  virtual Bytes reserved() const { return {}; }
  /// Nobody will read these pages before they are written. A model that checks no tags may tell
  /// the memory so.
  virtual void discard(GpuAddr /*first*/, Bytes /*size*/) {}
  /// What a scheme may promise of HBM. Each level includes the one before.
  virtual Protection protection() const { return Protection::none; }

  Callee<MemoryAccess> accesses; // of kernels, which see plaintext
  Callee<CommandRequest> orders;
  DirectPort memory{"memory"};

private:
  virtual Time serve(MemoryAccess& request, Time at) = 0;
  /// SET_TWEAK.
  virtual Time execute_command(const CommandRequest& request, Time at) { return obey(request, at); }
  /// Its name in 0.1.
  virtual Time obey(const CommandRequest& /*request*/, Time /*at*/) {
    device_error(name(),
                 "SET_TWEAK needs a gpu.memory_encryption in the CPU's domain, as 'lite' is");
  }
};

inline const Seam<HbmEncryption, const char*, Context&, Memory&> hbm_encryption_seam{
    every_model, "gpu.memory_encryption", "none", "What enciphers the GPU's memory."};

} // namespace laegis
