#include "models/cpu/encryption/xts_memory.h"

namespace laegis {
namespace {

const Model tme_mk = memory_encryption_seam.model("tme-mk");
const XtsLatency tme_mk_latency{tme_mk};

class TmeMk : public XtsMemory {
public:
  TmeMk(const sc_core::sc_module_name& name, Context& context, Bytes memory_size)
      : XtsMemory(name, context, memory_size, tme_mk_latency) {}

private:
  std::uint64_t tweak_of(HostAddr line) const override { return line.value; }
};

const Registered tme_mk_registered = memory_encryption_seam.add<TmeMk>(
    tme_mk, "AES-XTS-128 on each 64-byte line, tweaked by its physical address.");

} // namespace
} // namespace laegis
