// A model for each seam of the CPU, the link and the memories, as release 0.1.0 spelled them.
#include "models/cpu/cache.h"
#include "models/cpu/cipher.h"
#include "models/cpu/dma_policy.h"
#include "models/cpu/host_memory.h"
#include "models/cpu/memory_encryption.h"
#include "models/gpu/l2.h"
#include "models/hbm/hbm.h"
#include "models/pcie/link.h"
#include "models/tlm/sparse_memory.h"
#include "used.h"

namespace {

using namespace laegis;
using Name = sc_core::sc_module_name;

class OldCipher : public Cipher {
public:
  using Cipher::Cipher;

private:
  Time cost(const Work& work, Time /*at*/) override {
    used("cpu.cipher");
    return times(1us, work.calls);
  }
};

/// Enciphers nothing.
class OldMemoryEncryption : public MemoryEncryption {
public:
  OldMemoryEncryption(const Name& name, Context& context, Bytes /*size*/)
      : MemoryEncryption(name, context) {}

private:
  Time transport(const Transaction& transaction, Time at) override {
    used("cpu.memory_encryption");
    return memory.forward(transaction, at);
  }
};

class OldCache : public Cache {
public:
  OldCache(const Name& name, Context& context, MemoryEncryption& below)
      : Cache(name, context), port_("port", [this](const Transaction& each, Time at) {
          used("cpu.cache");
          return below_.forward(each, at);
        }) {
    below_.bind(below.in);
  }

  TargetPort& port() override { return port_; }

private:
  Target port_;
  Initiator below_{"below"};
};

class OldDmaPolicy : public DmaPolicy {
public:
  explicit OldDmaPolicy(const Config& /*config*/) {}

  bool admits(const Transaction& transaction) const override {
    used("cpu.dma_policy");
    return transaction.attributes.cargo == Cargo::page;
  }
};

class OldLink : public Link {
public:
  using Link::Link;

private:
  Time downstream(const Transaction& transaction, Time at) override {
    return to_device.forward(transaction, at);
  }
  Time upstream(const Transaction& transaction, Time at) override {
    used("pcie");
    return to_host.forward(transaction, at);
  }
};

class OldMemory : public Memory {
public:
  OldMemory(const Name& name, Context& context, const std::string& seam, Bytes size)
      : Memory(name, context), cells_(size, false),
        port_("port", [this, seam](const Transaction& each, Time at) {
          used(seam);
          return cells_.serve(each) && !each.debug ? at + 50ns : at;
        }) {}

  TargetPort& port() override { return port_; }
  Bytes size() const override { return cells_.size(); }

private:
  SparseMemory cells_;
  Target port_;
};

struct OldHostMemory : OldMemory {
  OldHostMemory(const Name& name, Context& context)
      : OldMemory(name, context, "cpu.memory", context.config[host_capacity]) {}
};

struct OldHbm : OldMemory {
  OldHbm(const Name& name, Context& context)
      : OldMemory(name, context, "hbm", hbm_size(context.config)) {}
};

class OldL2 : public Memory {
public:
  OldL2(const Name& name, Context& context, Memory& hbm)
      : Memory(name, context), size_(hbm.size()),
        port_("port", [this](const Transaction& each, Time at) {
          used("gpu.l2");
          return below_.forward(each, at);
        }) {
    below_.bind(hbm.port());
  }

  TargetPort& port() override { return port_; }
  Bytes size() const override { return size_; }

private:
  Bytes size_;
  Target port_;
  Initiator below_{"below"};
};

[[maybe_unused]] const std::array registered{
    cipher_seam.add<OldCipher>(cipher_seam.model("old"), "A flat rate."),
    memory_encryption_seam.add<OldMemoryEncryption>(memory_encryption_seam.model("old"), "None."),
    cache_seam.add<OldCache>(cache_seam.model("old"), "It never hits."),
    dma_policy_seam.add<OldDmaPolicy>(dma_policy_seam.model("old"), "Pages only."),
    link_seam.add<OldLink>(link_seam.model("old"), "It takes no time."),
    host_memory_seam.add<OldHostMemory>(host_memory_seam.model("old"), "One latency."),
    hbm_seam.add<OldHbm>(hbm_seam.model("old"), "One latency."),
    l2_seam.add<OldL2>(l2_seam.model("old"), "It never hits.")};

} // namespace
