// A second implementation of the seams that stand in front of a memory, from their headers.
#include "models/cpu/memory/cache.h"
#include "models/gpu/encryption/hbm_encryption.h"
#include "models/gpu/memory/l2.h"

namespace laegis {
namespace {

/// Looks for 5 ns, and never hits.
class EmptyCache : public Cache {
public:
  EmptyCache(const sc_core::sc_module_name& name, Context& context, MemoryEncryption& below)
      : Cache(name, context), port_("port", std::bind_front(&EmptyCache::transport, this)),
        uses_(context.stats.counter("cpu.cache.second_uses")) {
    below_.bind(below.in);
  }

  TargetPort& port() override { return port_; }

private:
  Time transport(const Transaction& transaction, Time at) {
    uses_ += transaction.debug ? 0 : 1;
    return below_.forward(transaction, at + (transaction.debug ? 0ns : 5ns));
  }

  Target port_;
  Initiator below_{"below"};
  Count& uses_;
};

/// Grants no DMI, so it sees every access.
class EmptyL2 : public Memory {
public:
  EmptyL2(const sc_core::sc_module_name& name, Context& context, Memory& hbm)
      : Memory(name, context), port_("port", std::bind_front(&EmptyL2::transport, this)),
        size_(hbm.size()), uses_(context.stats.counter("gpu.l2.second_uses")) {
    below_.bind(hbm.port());
  }

  TargetPort& port() override { return port_; }
  Bytes size() const override { return size_; }

private:
  Time transport(const Transaction& transaction, Time at) {
    uses_ += transaction.debug ? 0 : 1;
    const Time done = below_.forward(transaction, at);
    transaction.payload.set_dmi_allowed(false);
    return done;
  }

  Target port_;
  Initiator below_{"below"};
  Bytes size_;
  Count& uses_;
};

/// Charges a kernel one operation a byte, and takes its accesses one after another.
class CostlyAccesses : public HbmEncryption {
public:
  CostlyAccesses(const sc_core::sc_module_name& name, Context& context, Memory& hbm)
      : HbmEncryption(name, context, hbm), hbm_(hbm.port()),
        uses_(context.stats.counter("gpu.memory_encryption.second_uses")) {}

  TargetPort& port() override { return hbm_; }

private:
  Time serve(MemoryAccess& request, Time at) override {
    ++uses_;
    request.holds_up = true;
    for (const Extent& extent : request.extents) {
      request.operations += extent.size.value;
    }
    return memory.transfer(request.extents, request.access.type, request.access.combine, at);
  }

  TargetPort& hbm_;
  Count& uses_;
};

const Registered cache = cache_seam.add<EmptyCache>(cache_seam.model("second"), "For the tests.");
const Registered l2 = l2_seam.add<EmptyL2>(l2_seam.model("second"), "For the tests.");
const Registered encryption =
    hbm_encryption_seam.add<CostlyAccesses>(hbm_encryption_seam.model("second"), "For the tests.");

} // namespace
} // namespace laegis
