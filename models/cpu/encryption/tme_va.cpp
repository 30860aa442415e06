#include "models/cpu/encryption/xts_memory.h"

#include <boost/icl/interval_map.hpp>

namespace laegis {
namespace {

const Model tme_va = memory_encryption_seam.model("tme-va");
const XtsLatency tme_va_latency{tme_va};

/// A table of ranges stands for the wires that would bring a core's virtual address here.
class TmeVa : public XtsMemory {
public:
  TmeVa(const sc_core::sc_module_name& name, Context& context, Bytes memory_size)
      : XtsMemory(name, context, memory_size, tme_va_latency) {}

private:
  using Offsets = boost::icl::interval_map<std::uint64_t, std::uint64_t>;

  bool retweak(const TweakRequest& request) override {
    const std::uint64_t first = request.first.value;
    offsets_.set(
        {Offsets::interval_type::right_open(first, request.first.page(request.pages).value),
         request.address.value - first});
    return true;
  }

  std::uint64_t tweak_of(HostAddr line) const override { return line.value + offsets_(line.value); }

  Offsets offsets_; // from a physical address to its tweak; 0 where there is none
};

const Registered tme_va_registered = memory_encryption_seam.add<TmeVa>(
    tme_va, "As `tme-mk`, but the driver may have pages tweaked by their virtual address.");

} // namespace
} // namespace laegis
