#include "models/cpu/cipher/cipher.h"
#include "models/cpu/cipher/software_cost.h"

namespace laegis {
namespace {

const Model software = cipher_seam.model("software");
const SoftwareCost::Parameters software_parameters{software};

class SoftwareCipher : public Cipher {
public:
  SoftwareCipher(const sc_core::sc_module_name& name, Context& context)
      : Cipher(name, context), core_(context, software_parameters) {}

private:
  Time cost(const Work& work, Time /*at*/) override {
    return core_.stall(work.bytes, work.reads_uncached, work.writes_uncached) +
           (work.in_user_space ? work.bytes / core_.user_rate
                               : times(core_.per_call, work.calls) + work.bytes / core_.rate);
  }

  SoftwareCost core_;
};

const Registered software_cipher_registered = cipher_seam.add<SoftwareCipher>(
    software, "The Linux kernel's crypto API, or a library in user space, on the calling thread.");

} // namespace
} // namespace laegis
