#include "models/gpu/encryption/hbm_encryption.h"

namespace laegis {
namespace {

class NoHbmEncryption : public HbmEncryption {
public:
  NoHbmEncryption(const sc_core::sc_module_name& name, Context& context, Memory& hbm)
      : HbmEncryption(name, context, hbm), hbm_(hbm.port()) {}

  TargetPort& port() override { return hbm_; }
  void discard(GpuAddr first, Bytes size) override { memory.discard(first.value, size); }

private:
  Time serve(MemoryAccess& request, Time at) override {
    return memory.transfer(request.extents, request.access.type, request.access.combine, at);
  }

  TargetPort& hbm_;
};

const Registered no_hbm_encryption_registered = hbm_encryption_seam.add<NoHbmEncryption>(
    hbm_encryption_seam.model("none"), "HBM is inside the package, and is trusted with plaintext.");

} // namespace
} // namespace laegis
