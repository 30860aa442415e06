#include "models/cpu/cipher.h"

namespace laegis {
namespace {

const Model software = cipher_seam.model("software");
const Param<Time> page_call{
    software,
    "cpu.cipher.page_call",
    "2.98us",
    {"0ns", "10ms"},
    "A whole call on 4 KiB. What the bulk rate leaves of it is paid per call."};
const Param<Rate> bulk_rate{software,
                            "cpu.cipher.bulk_rate",
                            "2.5GB/s",
                            {"1MB/s", "10TB/s"},
                            "The rate that a call approaches on a large buffer."};

class SoftwareCipher : public Cipher {
public:
  SoftwareCipher(const sc_core::sc_module_name& name, Context& context)
      : Cipher(name, context), rate_(context.config[bulk_rate]),
        per_call_(context.config[page_call] - page_size / rate_) {
    if (per_call_ < Time{}) {
      context.config.refuse(page_call.key(), "is less than 4 KiB take at cpu.cipher.bulk_rate, " +
                                                 to_text(page_size / rate_));
    }
  }

private:
  Time cost(const Work& work) const override {
    return times(per_call_, work.calls) + work.bytes / rate_;
  }

  Rate rate_;
  Time per_call_;
};

const Registered registered = cipher_seam.add<SoftwareCipher>(
    software, "The Linux kernel's crypto API, on the calling thread.");

} // namespace
} // namespace laegis
